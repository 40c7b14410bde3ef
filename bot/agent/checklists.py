"""Fits the paired checklists into a prompt, so that they never crowd out the code."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from bot.agent.batches import Batch
from bot.agent.messages import estimate_tokens
from bot.change.model import Hunk
from bot.change.snapshot import MemorySnapshot
from bot.registry.pairing import pair
from bot.registry.skill import Skill
from bot.syntax.codebase import Codebase

# What the code and the checklists of a small change take together.
_SMALL_PROMPT_TOKENS = 4400
_MOST_TOKENS = 8000
_MOST_LINES_WEIGHED = 100
_EXAMPLES, _FALSE_ALARMS = (
    re.compile(rf"^## {heading}\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)
    for heading in ("Examples", "Only looks like a bug")
)


class Checklists(NamedTuple):
    shown: list[tuple[Skill, str]]
    named: list[Skill]
    """Paired too, but left for the model to fetch."""


def checklists_for(batch: Batch, skills: Mapping[str, Skill], context_tokens: int) -> Checklists:
    """Each skill gets what to look for before any gets its false alarms, and those before any gets its examples."""
    ranked = _by_relevance(batch, skills)
    room = min(max(_SMALL_PROMPT_TOKENS - batch.tokens, batch.tokens // 3), _MOST_TOKENS, context_tokens // 8)
    texts: dict[str, str] = {}
    for left_out in ((_FALSE_ALARMS, _EXAMPLES), (_EXAMPLES,), ()):
        for skill in ranked:
            text = _without(skill.checklist, left_out)
            if (growth := estimate_tokens(text) - estimate_tokens(texts.get(skill.name, ""))) <= room:
                texts[skill.name] = text
                room -= growth
    # In a fixed order, batches with the same skills share a longer prefix.
    shown = [(skills[name], text) for name, text in sorted(texts.items())]
    return Checklists(shown, [skill for skill in ranked if skill.name not in texts])


def false_alarms_of(skill: Skill) -> str:
    return "".join(_FALSE_ALARMS.findall(skill.checklist)).strip()


def _without(checklist: str, sections: tuple[re.Pattern[str], ...]) -> str:
    for section in sections:
        checklist = section.sub("", checklist)
    return checklist.strip()


def _by_relevance(batch: Batch, skills: Mapping[str, Skill]) -> list[Skill]:
    """First those that the changed lines themselves trigger, and not just their neighbours."""
    # Tests name every symbol that a skill looks for, and hold none of the defects.
    names = {name for it in batch.excerpts for name in it.skills if it.role != "test" or not skills[name].symbols}
    paired = [skills[name] for name in names]
    with_triggers = [skill for skill in paired if skill.symbols]
    nothing_around = Codebase(MemorySnapshot({}))
    triggering: Counter[str] = Counter()
    for file in (excerpt.file for excerpt in batch.excerpts if excerpt.role != "test"):
        changed = [line for hunk in file.hunks for line in hunk.lines if line.marker != " "]
        sample = changed[:: len(changed) // _MOST_LINES_WEIGHED + 1]
        lines_apart = replace(file, hunks=tuple(Hunk(1, (line,)) for line in sample))
        triggering.update(name for names in pair(lines_apart, with_triggers, nothing_around) for name in names)
    return sorted(paired, key=lambda skill: (-triggering[skill.name], bool(skill.symbols), skill.name))
