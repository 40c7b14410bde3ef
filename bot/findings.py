"""What a review can say about code."""

import hashlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bot.text import Text

# These sort from most to least severe as plain strings.
Priority = Literal["P0", "P1", "P2", "P3"]
PRIORITIES: tuple[Priority, ...] = ("P0", "P1", "P2", "P3")

Category = Literal[
    "div-zero",
    "empty-tensor",
    "overflow",
    "tiling-key",
    "tiling-data",
    "one-sided-fix",
    "dtype-drift",
    "attr-drift",
    "doc-drift",
    "null-deref",
    "uninit",
    "unchecked-status",
    "log-format",
    "buffer-bounds",
    "sync",
    "resource-pairing",
    "dynamic-shape",
    "copy-paste",
    "api-mismatch",
    "build-variant",
    "security",
    "tests",
    "logic",
]


class Evidence(NamedTuple):
    path: str
    line: int
    note: Text


class Anchor(NamedTuple):
    """The line of the diff that a comment attaches to. On the old side, `line` counts in the base."""

    path: str
    line: int
    side: Literal["new", "old"] = "new"


class Excerpt(NamedTuple):
    """The code around a finding, so that a report can be shown without the repository."""

    first_line: int
    lines: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Finding:
    rule: str
    category: Category
    priority: Priority
    path: str
    line: int
    end_line: int
    title: Text
    body: Text
    """How it fails."""
    advice: Text
    """What to do."""
    subject: str
    """What the finding is about within its symbol, such as a key or a divisor. Never a line number or prose."""
    root_cause: str | None = None
    """Findings of one rule that name the same root cause, in whichever files, are told as one."""
    symbol: str = ""
    skill: str = ""
    origin: Literal["check", "model"] = "check"
    witness: str | None = None
    evidence: tuple[Evidence, ...] = ()
    suggestion: str | None = None
    """An exact replacement for `line` to `end_line`, without the last line end."""
    regression_test: str | None = None
    # The pipeline fills in the rest.
    fingerprint: str = ""
    anchor: Anchor | None = None
    cause: Text | None = None
    """What changed."""
    excerpt: Excerpt | None = None

    @property
    def blocking(self) -> bool:
        return self.priority <= "P1"


class Withheld(NamedTuple):
    """A finding that is not told to the author."""

    finding: Finding
    kind: Literal["lead", "refuted", "silenced"]
    reason: str


def fingerprint_of(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]
