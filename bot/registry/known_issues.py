"""A skill's known issues, from `references/known-issues.md`. Only a confirmed one may become a finding."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bot.registry.skill import Skill

KNOWN_ISSUES = "known-issues.md"

_ENTRY = re.compile(r"^## +(.+)\n((?:(?!## ).*\n?)*)", re.MULTILINE)
_FIELD = re.compile(r"^[-*] +(status|about|symptoms) *[:：] *(.+)", re.MULTILINE | re.IGNORECASE)
_SEPARATOR = re.compile(r"\s*[,，、]\s*")


class KnownIssue(NamedTuple):
    skill: str
    title: str
    status: str
    """`confirmed`, `not reproduced` or `fixed in VERSION`. Anything else is not confirmed either."""
    about: tuple[str, ...]
    symptoms: tuple[str, ...]

    def is_described_by(self, text: str) -> bool:
        lowered = text.lower()
        shows_a_symptom = not self.symptoms or any(words in lowered for words in self.symptoms)
        return shows_a_symptom and any(words in lowered for words in self.about)


def known_issues(skill: Skill) -> list[KnownIssue]:
    issues = []
    for title, body in _ENTRY.findall(skill.references.get(KNOWN_ISSUES, "")):
        fields = {name.lower(): value.lower().replace("`", "").strip(" .。") for name, value in _FIELD.findall(body)}
        about, symptoms = (tuple(filter(None, _SEPARATOR.split(fields.get(key, "")))) for key in ("about", "symptoms"))
        issues.append(KnownIssue(skill.name, title.strip(), fields.get("status", "no status"), about, symptoms))
    return issues


def unconfirmed_issue(skills: Iterable[Skill], text: str) -> KnownIssue | None:
    """The entry that `text` repeats, if that entry never reproduced or has been fixed."""
    issues = (issue for skill in skills for issue in known_issues(skill))
    return next((issue for issue in issues if issue.status != "confirmed" and issue.is_described_by(text)), None)
