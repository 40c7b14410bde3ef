"""What a conversation about one batch starts from."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from bot.agent.batches import Batch
from bot.agent.checklists import checklists_for
from bot.agent.digests import ports_by_chips
from bot.agent.grouping import is_operator
from bot.agent.workspace import Workspace
from bot.change.model import Change
from bot.change.snapshot import is_within
from bot.errors import LimitError, UnreadableError
from bot.findings import Finding, Withheld
from bot.limits import MAX_FOCUS_CHARACTERS
from bot.operators.definition import definition_of
from bot.operators.operator import Operator
from bot.operators.signature import Ports, Signature
from bot.report import Report
from bot.text import split_lines

_MOST_OUTLINE_FILES = 24
_MOST_KNOWN = 15
_MOST_LEADS = 6
_MOST_DESCRIPTION_READ = 20_000
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BOILERPLATE = re.compile(r"[A-Z][\w-]*-by:|# message auto-generated|!\d+ merge |See merge request|\s*[-*] \[ \]")


class Outline(NamedTuple):
    folder: str
    files: dict[str, list[str]]
    """Names by subfolder."""
    more_files: int
    signature: Signature | None

    @property
    def ports(self) -> list[tuple[str, Ports]]:
        return ports_by_chips(self.signature) if self.signature else []


def briefing(batch: Batch, report: Report, change: Change, workspace: Workspace, has_tools: bool) -> dict[str, object]:
    """Nothing here depends on other operators or on commit ids, so a push that leaves this one alone hits the cache."""
    elsewhere = [file for file in change.files if is_within(file.path, batch.folder) and file.path not in batch.paths]
    return {
        "checklists": checklists_for(batch, workspace, has_tools),
        "description": description_of(change),
        "focus": workspace.focus,
        "longest_focus": MAX_FOCUS_CHARACTERS,
        "folder": batch.folder,
        "outline": outline_of(batch.folder, workspace, batch.paths),
        "elsewhere": elsewhere if batch.folder else [],
        "findings": known_findings(batch, report, change),
        "leads": _leads(batch, report, change)[:_MOST_LEADS],
        "probes": [probe for probe in report.probes if any(is_within(path, probe.operator) for path in batch.paths)],
        "unreached": _unreached(batch, report),
        "excerpts": batch.excerpts,
        "hunks_only": change.partial,
    }


def description_of(change: Change) -> str:
    """The title and the description, less a template's hints and empty sections and a merge robot's boilerplate."""
    text = _HTML_COMMENT.sub("", f"{change.title}\n{change.description[:_MOST_DESCRIPTION_READ]}")
    lines = dict.fromkeys(line.strip() for line in split_lines(text) if line.strip() and not _BOILERPLATE.match(line))
    # The heading at the end stands for the end of the last section.
    return "\n".join(line for line, after in pairwise([*lines, "## End"]) if not _heads_nothing(line, after))


def _heads_nothing(line: str, after: str) -> bool:
    return line.startswith("## ") and after.startswith("## ")


def outline_of(folder: str, workspace: Workspace, shown: Collection[str] = ()) -> Outline | None:
    """None for a folder that is no operator. It names the files that are not `shown`."""
    if not is_operator(workspace.head, folder):
        return None
    operator = workspace.operator(folder)
    files: dict[str, list[str]] = {}
    paths = [path for path in _outline_paths(operator) if path not in shown]
    more = len(paths[_MOST_OUTLINE_FILES:])
    for path in paths[:_MOST_OUTLINE_FILES]:
        subfolder, _, name = path.removeprefix(f"{folder}/").rpartition("/")
        files.setdefault(subfolder or ".", []).append(name)
    with workspace.lock, suppress(LimitError, UnreadableError):
        return Outline(folder, files, more, definition_of(operator))
    return Outline(folder, files, more, None)


def known_findings(batch: Batch, report: Report, change: Change) -> list[Finding]:
    """The checks' findings that a batch is told of. The model names them by their position, from 1."""
    return _findings(batch, report, change)[:_MOST_KNOWN]


def untold_count(batch: Batch, report: Report, change: Change) -> int:
    """Of the findings and leads that concern a batch."""
    return len(_findings(batch, report, change)[_MOST_KNOWN:]) + len(_leads(batch, report, change)[_MOST_LEADS:])


def _findings(batch: Batch, report: Report, change: Change) -> list[Finding]:
    return [finding for finding in report.findings if _concerns(finding, batch, change)]


def _leads(batch: Batch, report: Report, change: Change) -> list[Withheld]:
    return [lead for lead in report.withheld if lead.kind == "lead" and _concerns(lead.finding, batch, change)]


def _concerns(finding: Finding, batch: Batch, change: Change) -> bool:
    places = {finding.path, *(evidence.path for evidence in finding.evidence)}
    in_folder = bool(batch.folder) and batch.part == 1 and is_within(finding.path, batch.folder)
    return not places.isdisjoint(batch.paths) or (in_folder and places.isdisjoint(change.by_path))


def _unreached(batch: Batch, report: Report) -> dict[str, str]:
    """By path, the changed lines that no run reached, as ranges."""
    lines = {place for probe in report.probes for place in probe.unreached}
    lines -= {place for probe in report.probes for place in probe.reached}
    ranges = {}
    for path in batch.paths:
        numbers = sorted(place.line for place in lines if place.path == path)
        runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0]))
        ranges[path] = " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return {path: listed for path, listed in ranges.items() if listed}


def _outline_paths(operator: Operator) -> Iterator[str]:
    yield from operator.files("definition", "proto", "tiling", "infershape", "host", "api")
    yield from (path for path in operator.files("test") if path.endswith(".cpp") and "/examples/" not in path)
    yield from operator.files("readme", "docs")
    # A kernel's entry matters more than its many headers.
    yield from sorted(operator.files("kernel", "aicpu"), key=lambda path: path.endswith(".h"))
