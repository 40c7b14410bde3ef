"""Prose in both review languages, and source text as lines."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]

_CARRIAGE_RETURNS = re.compile(r"(?<!\r)\r+\n")


class Text(NamedTuple):
    """Plain prose. Its only markup is the `code span`; renderers keep everything else inert."""

    en: str
    zh: str

    @classmethod
    def same(cls, words: str) -> "Text":
        """Words that have no translation, such as a model's or an error's."""
        return cls(words, words)

    def of(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en


def code(fragment: object, longest: int = 120) -> str:
    """A fragment of the code under review as a one-line code span."""
    words = " ".join(str(fragment).replace("`", "'").split())
    return f"`{words[: longest - 1]}…`" if len(words) > longest else f"`{words}`"


def decode(content: bytes) -> str:
    """Bytes as text with LF line ends. Lines keep the numbers that git gives them."""
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    # A file that was converted to CRLF twice has more than one CR.
    return _CARRIAGE_RETURNS.sub("\n", text) if "\r\n" in text else text


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: `str.splitlines` also breaks at form feeds and U+2028."""
    return text.removesuffix("\n").split("\n") if text else []


def listed_files(paths: Sequence[str], most: int) -> Text:
    """The first few as code, and a count if there are more."""
    named, more = ", ".join(map(code, paths[:most])), len(paths[most:])
    return Text(named + f" and {more} more" * bool(more), named + f" 等 {len(paths)} 个文件" * bool(more))
