"""What the claims of a report are held against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.diagnose.issues.inputs import Input
from bot.findings import Finding
from bot.registry.skill import Skill
from bot.settings import Settings
from bot.syntax.codebase import Codebase
from bot.text import Text


@dataclass(frozen=True, kw_only=True)
class Facts:
    code: Codebase
    findings: Sequence[Finding]
    scripts: Codebase
    script_findings: Sequence[Finding]
    skills: Mapping[str, Skill]
    settings: Settings
    reported: Input
    """The failing input, as the whole report describes it."""
    report: str
    """Its prose, scripts and logs."""
    limits_met: list[Text] = field(default_factory=list)
    """Grows while the claims are judged."""
