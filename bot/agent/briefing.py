"""What a conversation about one batch starts from."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from bot.agent.batches import Batch, is_operator
from bot.agent.checklists import checklists_for
from bot.agent.citations import without_spaces
from bot.agent.workspace import Workspace
from bot.change.model import Change
from bot.change.snapshot import Match, is_within
from bot.errors import LimitError, UnreadableError
from bot.findings import Finding
from bot.operators.definition import definition_of
from bot.operators.layout import role_of
from bot.operators.operator import Operator
from bot.operators.signature import Signature
from bot.report import Report
from bot.text import split_lines

_MOST_OUTLINE_FILES = 36
_MOST_KNOWN = 15
_MOST_SURVIVORS = 6
_SHORTEST_SURVIVOR = 30
_ROLES_WITH_SIBLINGS = ("tiling", "infershape", "host", "kernel", "aicpu", "api")
_REMARK = re.compile(r"//|/?\*|#|OP_LOG")
_MOST_DESCRIPTION_READ = 20_000
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BOILERPLATE = re.compile(r"[A-Z][\w-]*-by:|# message auto-generated|!\d+ merge |See merge request|\s*[-*] \[ \]")


class Outline(NamedTuple):
    folder: str
    files: dict[str, list[str]]
    """Names by subfolder."""
    signature: Signature | None


def briefing(batch: Batch, report: Report, change: Change, workspace: Workspace, context: int) -> dict[str, object]:
    """Nothing here depends on other operators or on commit ids, so a push that leaves this one alone hits the cache."""

    def concerns(finding: Finding) -> bool:
        places = {finding.path, *(evidence.path for evidence in finding.evidence)}
        in_folder = bool(batch.folder) and batch.part == 1 and is_within(finding.path, batch.folder)
        return not places.isdisjoint(batch.paths) or (in_folder and places.isdisjoint(change.by_path))

    elsewhere = [file for file in change.files if is_within(file.path, batch.folder) and file.path not in batch.paths]
    return {
        "checklists": checklists_for(batch, workspace.skills, context),
        "description": description_of(change),
        "folder": batch.folder,
        "outline": outline_of(batch.folder, workspace),
        "elsewhere": elsewhere[:_MOST_OUTLINE_FILES] if batch.folder else [],
        "findings": list(filter(concerns, report.findings))[:_MOST_KNOWN],
        "leads": [lead for lead in report.withheld if lead.kind == "lead" and concerns(lead.finding)][:_MOST_KNOWN],
        "survivors": _survivors(batch, workspace),
        "excerpts": batch.excerpts,
        "hunks_only": change.partial,
    }


def description_of(change: Change) -> str:
    """The title and the description, less a template's hints and a merge robot's boilerplate."""
    text = _HTML_COMMENT.sub("", f"{change.title}\n{change.description[:_MOST_DESCRIPTION_READ]}")
    return "\n".join(dict.fromkeys(line for line in split_lines(text) if not _BOILERPLATE.match(line)))


def outline_of(folder: str, workspace: Workspace) -> Outline | None:
    """None for a folder that is no operator."""
    if not is_operator(workspace.head, folder):
        return None
    operator = workspace.operator(folder)
    files: dict[str, list[str]] = {}
    for path in list(_outline_paths(operator))[:_MOST_OUTLINE_FILES]:
        subfolder, _, name = path.removeprefix(f"{folder}/").rpartition("/")
        files.setdefault(subfolder or ".", []).append(name)
    with workspace.lock, suppress(LimitError, UnreadableError):
        return Outline(folder, files, definition_of(operator))
    return Outline(folder, files, None)


def _survivors(batch: Batch, workspace: Workspace) -> list[Match]:
    """Where lines that a small edit removes still stand in the same folder: the likely sibling paths of a fix."""
    files = [excerpt.file for excerpt in batch.excerpts if excerpt.role in _ROLES_WITH_SIBLINGS]
    lines = [line for file in files for hunk in file.hunks for line in hunk.lines]
    added = "".join(without_spaces(line.text) for line in lines if line.marker == "+")
    removed = {line.text.strip() for line in lines if line.marker == "-" and without_spaces(line.text) not in added}
    telling = sorted(text for text in removed if len(text) >= _SHORTEST_SURVIVOR and not _REMARK.match(text))
    if not batch.folder or not telling or len(telling) > _MOST_SURVIVORS * 2:
        return []
    found = workspace.search(telling, batch.folder)
    return [match for match in found if role_of(match.path, batch.folder) in _ROLES_WITH_SIBLINGS][:_MOST_SURVIVORS]


def _outline_paths(operator: Operator) -> Iterator[str]:
    yield from operator.files("definition", "proto", "tiling", "infershape", "host", "api")
    yield from (path for path in operator.files("test") if path.endswith(".cpp") and "/examples/" not in path)
    yield from operator.files("readme", "docs")
    # A kernel's entry matters more than its many headers.
    yield from sorted(operator.files("kernel", "aicpu"), key=lambda path: path.endswith(".h"))
