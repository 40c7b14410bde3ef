"""What a review can say about code."""

import hashlib
from collections.abc import Iterable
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

Basis = Literal["run", "declarations", "flow", "pattern", "model"]
"""What a finding rests on: an interpreted run, declarations that contradict each other, a path that the flow analysis
followed, the look of the code, or a model's reading."""


class Evidence(NamedTuple):
    path: str
    line: int
    note: Text


def counting_the_rest(shown: Iterable[Evidence], total: int) -> tuple[Evidence, ...]:
    """The first of `total` places with one fault. The last says how many are not shown."""
    places = tuple(shown)
    if not places or (more := total - len(places)) <= 0:
        return places
    note = places[-1].note
    counted = Text(f"{note.en} (and {more} more)", f"{note.zh}（另有 {more} 处）")
    return (*places[:-1], places[-1]._replace(note=counted))


class Anchor(NamedTuple):
    """The line of the diff that a comment attaches to. On the old side, `line` counts in the base."""

    path: str
    line: int
    side: Literal["new", "old"] = "new"


class Excerpt(NamedTuple):
    """The code around a finding, so that a report can be shown without the repository."""

    first_line: int
    lines: tuple[str, ...]


class Patch(NamedTuple):
    """A model's replacement for some lines, under which the witness passed and nothing else changed."""

    path: str
    line: int
    end_line: int
    replacement: str


class Objection(NamedTuple):
    """Why a model holds a check's finding to be wrong."""

    reason: Text
    citations: tuple[Evidence, ...]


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
    basis: Basis = "pattern"
    witness: str | None = None
    picture: str | None = None
    """A drawing in monospaced text, such as each core's range over a tensor."""
    evidence: tuple[Evidence, ...] = ()
    suggestion: str | None = None
    """An exact replacement for `line` to `end_line`, without the last line end."""
    regression_test: str | None = None
    checked_patch: Patch | None = None
    """Where it starts at `line`, it is the `suggestion` too."""
    objection: Objection | None = None
    # The pipeline fills in the rest.
    fingerprint: str = ""
    former_fingerprints: tuple[str, ...] = ()
    """What the same defect is called by a rule that was merged into this one, or whose finding this one replaces."""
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
    kind: Literal["lead", "refuted", "silenced", "known"]
    reason: str


def fingerprint_of(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]
