"""The `/review` command in a comment."""

import re
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from bot.forges.markers import marker_of

Verb = Literal["review", "full", "wrong", "help", "explain", "ci"]

_MOST_CHARACTERS = 65_536
_VERBS: dict[str, Verb] = {"full": "full", "wrong": "wrong", "help": "help", "explain": "explain", "ci": "ci"}
_COMMAND = re.compile(r"\s*/review(?:\s+|$)", re.IGNORECASE)
_FIRST_WORD = re.compile(r"([a-z]+)(?:[\s:：,，]+|$|(?=[^\x00-\x7f]))", re.IGNORECASE)
_BLOCKS = MarkdownIt("commonmark").disable("inline")


class Command(NamedTuple):
    verb: Verb
    words: str = ""
    """The rest of the line. A reason or a question runs on to the end of the comment."""


def parse_command(body: str) -> Command | None:
    """The first line that starts with `/review`, outside quotes, lists, code and HTML. Our own comments hold none."""
    if marker_of(body):
        return None
    lines = re.split(r"\r\n?|\n", body[:_MOST_CHARACTERS].lstrip("\ufeff"))
    for block in _BLOCKS.parse("\n".join(lines)):
        if block.type != "paragraph_open" or block.level or not block.map:
            continue
        backticks = 0
        for number in range(*block.map):
            # A Chinese keyboard gives a full-width slash.
            if backticks % 2 == 0 and (start := _COMMAND.match(lines[number].replace("／", "/", 1))):
                return _command(lines[number][start.end() :].strip(), lines[number + 1 :])
            backticks += lines[number].count("`")
    return None


def _command(words: str, following: list[str]) -> Command:
    first = _FIRST_WORD.match(words)
    if first is None or (verb := _VERBS.get(first[1].lower())) is None:
        return Command("review", words)
    rest = [words[first.end() :], *(following if verb in ("wrong", "explain") else ())]
    return Command(verb, "\n".join(rest).strip())
