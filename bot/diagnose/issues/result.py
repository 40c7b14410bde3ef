"""What the code says about an issue report."""

from dataclasses import dataclass
from typing import Literal

from bot.change.commits import Commit
from bot.findings import Evidence, Finding
from bot.text import Language, Text

Verdict = Literal["confirmed", "refuted", "unverified"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    text: str
    verdict: Verdict
    reason: Text
    evidence: tuple[Evidence, ...] = ()
    origin: Literal["check", "model"] = "check"


@dataclass(frozen=True, kw_only=True)
class Triage:
    commit: str
    """Every path and line is at this commit, but for those of the pasted scripts."""
    language: Language
    claims: tuple[Claim, ...]
    places: tuple[str, ...]
    """The files and folders that the issue names."""
    scripts: tuple[str, ...] = ()
    """The names given to the pasted scripts."""
    findings: tuple[Finding, ...] = ()
    """What the checks show about the pasted scripts and the named code."""
    later_commits: tuple[Commit, ...] = ()
    notes: tuple[Text, ...] = ()
    problems: tuple[Text, ...] = ()
    """Why the triage is incomplete."""
