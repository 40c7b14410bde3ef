"""A stretch of a file's text that knows where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bot.change.snapshot import Snapshot

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|[`*\\]|&nbsp;")
_WIDEST_GAP = 500


@dataclass(frozen=True)
class Passage:
    """Offsets, those of matches too, count from the start of the file."""

    path: str
    source: str = field(repr=False)
    start: int
    end: int

    @classmethod
    def of_file(cls, snapshot: Snapshot, path: str) -> "Passage":
        source = snapshot.text(path)
        return cls(path, source, 0, len(source))

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def plain(self) -> str:
        """The words without HTML or Markdown markup, on one line."""
        return " ".join(_MARKUP.sub("", self.text).split())

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start) + 1

    @property
    def end_line(self) -> int:
        return self.line + self.text.rstrip("\n").count("\n")

    def between(self, start: int, end: int) -> "Passage":
        return replace(self, start=start, end=end)

    def group(self, match: re.Match[str], name: int | str = 0) -> "Passage":
        return self.between(*match.span(name))

    def search(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self.source, self.start, self.end)

    def matches(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.source, self.start, self.end)

    def sections(self, opener: re.Pattern[str]) -> Iterator[tuple[re.Match[str], "Passage"]]:
        """Each match, with the text from its end to the next match."""
        for match, following in pairwise([*self.matches(opener), None]):
            if match:
                yield match, self.between(match.end(), following.start() if following else self.end)

    def until(self, pattern: re.Pattern[str]) -> "Passage":
        match = self.search(pattern)
        return self.between(self.start, match.start()) if match else self

    def comment_above(self, gap: re.Pattern[str]) -> "Passage | None":
        """The block comment before this passage, if only `gap` stands between them."""
        end = self.source.rfind("*/", max(self.start - _WIDEST_GAP, 0), self.start)
        if end < 0 or not gap.fullmatch(self.source, end + 2, self.start):
            return None
        return self.between(max(self.source.rfind("/*", 0, end), 0), end)

    def lines_with(self, replacement: str) -> str:
        """The whole lines of this passage after replacing it: a finding's suggestion."""
        before = self.source[: self.start].rpartition("\n")[2]
        after = self.source[self.end :].partition("\n")[0]
        return before + replacement + after
