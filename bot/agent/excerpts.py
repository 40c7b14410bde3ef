"""A changed file as a model reads it: its hunks inside the code around them, in pieces that fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from bot.agent.context import context_of, function_around, licence_notice, placed_lines
from bot.agent.listing import listing
from bot.agent.messages import estimate_tokens
from bot.agent.workspace import ToolError, Workspace
from bot.change.model import DiffLine, FileChange, Hunk
from bot.findings import Finding
from bot.operators.layout import Role

_REACH_OF_A_CITATION = 40
_LINES_AROUND_A_CITATION = 6


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    file: FileChange
    role: Role
    listing: str
    tokens: int
    starts: tuple[int, ...]
    """The first line of each hunk, or part of a hunk, that it shows."""
    skills: frozenset[str]
    is_partial: bool


class _Row(NamedTuple):
    line: DiffLine
    hunk: int | None


def excerpts_of(
    file: FileChange, role: Role, skills: Sequence[Sequence[str]], workspace: Workspace, most_tokens: int
) -> list[Excerpt]:
    """`skills` has an entry for each hunk."""
    pieces = list(_pieces(_rows(file, role, workspace), most_tokens))
    excerpts = []
    for piece in pieces:
        starts: dict[int, int] = {}
        for line, hunk in piece:
            if hunk is not None:
                starts.setdefault(hunk, line.new or file.hunks[hunk].start)
        if starts:
            shown = listing(file.path, (line for line, _ in piece))
            excerpts.append(
                Excerpt(
                    file=file,
                    role=role,
                    listing=shown,
                    tokens=estimate_tokens(file.path + shown),
                    starts=tuple(starts.values()),
                    skills=frozenset(skill for hunk in starts for skill in skills[hunk]),
                    is_partial=len(pieces) > 1,
                )
            )
    return excerpts


def cited_code(finding: Finding, workspace: Workspace, most_tokens: int) -> list[tuple[str, str]]:
    """By path, the code around each line that a finding cites, with the hunks that are there or nearest."""
    wanted: dict[str, set[int]] = {}
    for path, line in [(finding.path, finding.line), *((site.path, site.line) for site in finding.evidence)]:
        nearby = range(line - _LINES_AROUND_A_CITATION, line + _LINES_AROUND_A_CITATION + 1)
        wanted.setdefault(path, set()).update(function_around(workspace, path, line, _REACH_OF_A_CITATION) or nearby)
    shown = []
    for path, numbers in wanted.items():
        with suppress(ToolError):
            rows = _cited_rows(path, numbers, workspace)
            first_piece = next(_pieces(rows, most_tokens // len(wanted)))
            shown.append((path, listing(path, (line for line, _ in first_piece))))
    return shown


def _cited_rows(path: str, numbers: set[int], workspace: Workspace) -> list[_Row]:
    lines = workspace.lines(path)
    file = (workspace.change and workspace.change.by_path.get(path)) or FileChange(path, path, "modified")
    if file.hunks and numbers.isdisjoint(file.visible):
        closest = min(file.hunks, key=lambda hunk: abs(hunk.start - min(numbers)))
        numbers = numbers | set(range(closest.start, min(closest.end, closest.start + _REACH_OF_A_CITATION) + 1))
    context = {number: lines[number] for number in numbers - file.visible if number in lines}
    return [entry for position, entry in _interleaved(context, file.hunks) if position in numbers]


def _rows(file: FileChange, role: Role, workspace: Workspace) -> list[_Row]:
    context = {} if file.status == "added" or role in ("test", "example") else context_of(file, workspace)
    notice = licence_notice(file)
    return [entry for _, entry in _interleaved(context, file.hunks) if entry.line.new not in notice]


def _interleaved(context: Mapping[int, str], hunks: Sequence[Hunk]) -> list[tuple[int, _Row]]:
    """Unchanged lines and hunks in the file's order, each row with where it stands at head."""
    placed = [(number, _Row(DiffLine(number, number, text), None)) for number, text in context.items()]
    placed += [
        (position, _Row(line, index)) for index, hunk in enumerate(hunks) for position, line in placed_lines(hunk)
    ]
    return sorted(placed, key=lambda pair: pair[0])


def _pieces(rows: Sequence[_Row], most_tokens: int) -> Iterator[list[_Row]]:
    piece: list[_Row] = []
    size = 0
    for entry in rows:
        tokens = estimate_tokens(listing("", [entry.line])) + 1
        if piece and size + tokens > most_tokens:
            yield piece
            piece, size = [], 0
        piece.append(entry)
        size += tokens
    yield piece
