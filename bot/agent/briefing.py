"""What a conversation about one batch starts from."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bot.agent.batches import Batch
from bot.agent.messages import estimate_tokens
from bot.agent.workspace import Workspace
from bot.change.model import Change
from bot.change.snapshot import is_within
from bot.findings import Finding
from bot.operators.layout import operator_root
from bot.operators.operator import Operator
from bot.registry.skill import Skill
from bot.report import Report

_LEAST_CHECKLIST_TOKENS = 3600
_MOST_CHECKLIST_TOKENS = 8000
_MOST_OUTLINE_FILES = 50
_MOST_KNOWN = 15
_EXAMPLES = re.compile(r"^## Examples\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


class Checklists(NamedTuple):
    shown: list[tuple[Skill, str]]
    named: list[Skill]
    """Paired too, but left for the model to fetch."""


def briefing(batch: Batch, report: Report, change: Change, workspace: Workspace, context: int) -> dict[str, object]:
    """Nothing here depends on other operators or on commit ids, so a push that leaves this one alone hits the cache."""

    def concerns(finding: Finding) -> bool:
        places = {finding.path, *(evidence.path for evidence in finding.evidence)}
        in_folder = bool(batch.folder) and batch.part == 1 and is_within(finding.path, batch.folder)
        return not places.isdisjoint(batch.paths) or (in_folder and places.isdisjoint(change.by_path))

    elsewhere = [file for file in change.files if is_within(file.path, batch.folder) and file.path not in batch.paths]
    return {
        "checklists": _checklists(batch, workspace, context),
        "title": change.title,
        "description": description_of(change),
        "folder": batch.folder,
        "outline": outline_of(batch.folder, workspace),
        "elsewhere": elsewhere[:_MOST_OUTLINE_FILES] if batch.folder else [],
        "findings": list(filter(concerns, report.findings))[:_MOST_KNOWN],
        "leads": [lead for lead in report.withheld if lead.kind == "lead" and concerns(lead.finding)][:_MOST_KNOWN],
        "excerpts": batch.excerpts,
        "hunks_only": change.partial,
    }


def description_of(change: Change) -> str:
    """Without HTML comments: they hold a template's hints, or words that maintainers are not meant to see."""
    return _COMMENT.sub("", change.description[:100_000]).strip()


def outline_of(folder: str, workspace: Workspace) -> dict[str, list[str]]:
    """An operator's file names by subfolder. Any other folder has no outline."""
    if operator_root(workspace.head, f"{folder}/_".lstrip("/")) != folder:
        return {}
    outline: dict[str, list[str]] = {}
    for path in list(_outline_paths(Operator(workspace.code, folder)))[:_MOST_OUTLINE_FILES]:
        subfolder, _, name = path.removeprefix(f"{folder}/").rpartition("/")
        outline.setdefault(subfolder or ".", []).append(name)
    return outline


def _outline_paths(operator: Operator) -> Iterator[str]:
    yield from operator.files("definition", "proto", "tiling", "infershape", "host", "kernel", "aicpu", "api")
    yield from operator.files("readme", "docs")
    yield from (path for path in operator.files("test") if path.endswith(".cpp"))


def _checklists(batch: Batch, workspace: Workspace, context: int) -> Checklists:
    """The skills of the riskiest file first, then the most often paired, in as much room as the code takes."""
    pairings = Counter(name for excerpt in batch.excerpts for name in excerpt.skills)
    skills = [workspace.skills[name] for name in pairings]
    skills.sort(key=lambda skill: (skill.name not in batch.excerpts[0].skills, -pairings[skill.name], skill.name))
    room = min(max(_LEAST_CHECKLIST_TOKENS, batch.tokens), _MOST_CHECKLIST_TOKENS, context // 8)
    checklists = Checklists([], [])
    for skill in skills:
        text = _EXAMPLES.sub("", skill.checklist).strip()
        if estimate_tokens(text) <= room:
            room -= estimate_tokens(text)
            checklists.shown.append((skill, text))
        else:
            checklists.named.append(skill)
    # In a fixed order, batches with the same skills share a longer prefix.
    checklists.shown.sort(key=lambda entry: entry[0].name)
    return checklists
