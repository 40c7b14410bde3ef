"""Ranks the paired checklists, and shows the few that the changed lines call for. The model can fetch the rest."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from bot.agent.batches import Batch
from bot.agent.messages import estimate_tokens
from bot.agent.workspace import Workspace
from bot.registry.pairing import strengths
from bot.registry.skill import Skill

_LEAST_TOKENS = 550
_MOST_TOKENS = 1600
_SHARE_OF_THE_CODE = 0.1
_MOST_FOREIGN = 20
_EXAMPLES, _FALSE_ALARMS = (
    re.compile(rf"^## {heading}\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)
    for heading in ("Examples", "Only looks like a bug")
)


class Checklists(NamedTuple):
    shown: list[tuple[Skill, str]]
    named: list[Skill]
    """Paired too, most relevant first."""
    foreign: list[Skill]
    """Skills without triggers, which only their description can recommend."""
    other_foreign: list[Skill]
    """Those past the limit, which are offered by name."""


def checklists_for(batch: Batch, workspace: Workspace, has_tools: bool) -> Checklists:
    """Only what to look for: the challenger gets a skill's false alarms. A model that cannot fetch gets more."""
    ranked = _by_relevance(batch, workspace)
    room = min(_LEAST_TOKENS + int(batch.tokens * _SHARE_OF_THE_CODE), _MOST_TOKENS) * (1 if has_tools else 4)
    shown: list[tuple[Skill, str]] = []
    for skill in ranked:
        text = _EXAMPLES.sub("", _FALSE_ALARMS.sub("", skill.checklist)).strip()
        room -= estimate_tokens(text)
        if shown and room < 0:
            break
        shown.append((skill, text))
    foreign = [skill for skill in workspace.skills.values() if skill.is_foreign]
    return Checklists(shown, ranked[len(shown) :], foreign[:_MOST_FOREIGN], foreign[_MOST_FOREIGN:])


def false_alarms_of(skill: Skill) -> str:
    return "".join(_FALSE_ALARMS.findall(skill.checklist)).strip()


def _by_relevance(batch: Batch, workspace: Workspace) -> list[Skill]:
    skills: Mapping[str, Skill] = workspace.skills
    scores: Counter[str] = Counter()
    for excerpt in {excerpt.file.path: excerpt for excerpt in batch.excerpts}.values():
        with workspace.lock:
            hunks = strengths(excerpt.file, [skills[name] for name in excerpt.skills], workspace.code)
        # Tests and samples name every symbol that a skill looks for, and hold few of the defects.
        weight = 1 if excerpt.role in ("test", "example") else 100
        for name in excerpt.skills:
            # A skill with many triggers would otherwise win every long hunk.
            breadth = (1 + len(skills[name].symbols)) ** 0.5
            scores[name] += round(weight * 100 * max((hunk.get(name, 0) for hunk in hunks), default=0) / breadth)
    return [skills[name] for name in sorted(scores, key=lambda name: (-scores[name], name))]
