"""Why a build failed, and whose change it is."""

from dataclasses import dataclass
from typing import Literal

from bot.change.commits import Commit
from bot.findings import Evidence
from bot.text import Text

Blame = Literal["pull-request", "target", "merge-order", "infrastructure", "unknown"]
Rerun = Literal["no", "maybe", "yes"]


@dataclass(frozen=True, kw_only=True)
class Verdict:
    blame: Blame
    reason: Text
    advice: Text
    """Who should do what."""
    rerun: Rerun = "no"
    """Whether running the job again, with nothing changed, can help."""
    commits: tuple[Commit, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    ruled_out: tuple[Text, ...] = ()
    origin: Literal["check", "model"] = "check"


@dataclass(frozen=True, kw_only=True)
class Cause:
    message: str
    excerpt: tuple[str, ...]
    path: str | None
    line: int | None
    jobs: tuple[str, ...]
    verdict: Verdict
    set_aside: int = 0
    """How many more errors repeat this one or follow from it."""


@dataclass(frozen=True, kw_only=True)
class BuildDiagnosis:
    causes: tuple[Cause, ...]
    notes: tuple[Text, ...] = ()
    problems: tuple[Text, ...] = ()
    """Why the diagnosis is incomplete."""
    head: str | None = None
    target: str | None = None
