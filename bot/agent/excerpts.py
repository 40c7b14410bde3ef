"""A changed file as a model reads it: its hunks inside the code around them, in pieces that fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from bot.agent.condensing import Repeats, Row, condensed
from bot.agent.context import bridges, context_of, function_around, licence_notice, placed_lines
from bot.agent.digests import digest_of
from bot.agent.listing import MOST_COLUMNS, listing
from bot.agent.messages import estimate_tokens
from bot.agent.prompts import one_line, phrase
from bot.agent.reformatting import without_reformatting
from bot.agent.workspace import ToolError, Workspace
from bot.change.model import DiffLine, FileChange, Hunk
from bot.findings import Finding
from bot.operators.layout import Role, operator_root, role_of

_REACH_OF_A_CITATION = 25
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
    is_abridged: bool
    """Whether changed code was left out for its length."""


class Shown(NamedTuple):
    """All that may be shown of a file, before it is known what else its conversation holds."""

    file: FileChange
    role: Role
    rows: list[Row]
    digest: list[str]
    skills: Sequence[Sequence[str]]
    """For each hunk."""

    @property
    def tokens(self) -> int:
        return sum(map(_tokens, self.rows)) + estimate_tokens("\n".join(self.digest))


def shown_file(file: FileChange, skills: Sequence[Sequence[str]], workspace: Workspace) -> Shown:
    role = role_of(file.path, operator_root(workspace.head, file.path))
    digest = digest_of(file, role, workspace)
    is_bare = file.status == "added" or role in ("test", "example") or bool(digest)
    edits, notice = without_reformatting(file), licence_notice(file)
    placed = _interleaved(context_of(edits, workspace, is_bare), edits.hunks)
    rows = [row for _, row in placed if row.line.new not in notice]
    return Shown(file, role, condensed(file.path, role, rows, bool(digest)), digest, skills)


def excerpts_of(shown: Shown, repeats: Repeats, most_tokens: int) -> list[Excerpt]:
    file = shown.file
    # A piece cannot refer to lines that another conversation holds.
    rows = list(repeats.without_repeats(file.path, shown.rows)) if shown.tokens <= most_tokens else shown.rows
    pieces = list(_pieces(rows, most_tokens))
    excerpts = []
    for piece in pieces:
        starts = dict(enumerate(hunk.start for hunk in file.hunks)) if len(pieces) == 1 else _starts(file, piece)
        if starts:
            text = "\n".join(
                [*(["Digest:", *map(one_line, shown.digest)] if shown.digest else []), _listed(file.path, piece)]
            )
            excerpts.append(
                Excerpt(
                    file=file,
                    role=shown.role,
                    listing=text,
                    tokens=estimate_tokens(file.path + text),
                    starts=tuple(starts.values()),
                    skills=frozenset(skill for hunk in starts for skill in shown.skills[hunk]),
                    is_partial=len(pieces) > 1,
                    is_abridged=any(map(_is_abridged, piece)),
                )
            )
    return excerpts


def _is_abridged(row: Row) -> bool:
    return row.is_sample or (not row.note and row.line.marker != " " and len(row.line.text) > MOST_COLUMNS)


def _starts(file: FileChange, piece: Sequence[Row]) -> dict[int, int]:
    starts: dict[int, int] = {}
    for row in piece:
        if row.hunk is not None:
            starts.setdefault(row.hunk, row.line.new or file.hunks[row.hunk].start)
    return starts


def _listed(path: str, rows: Sequence[Row]) -> str:
    runs = groupby(rows, key=lambda row: row.note)
    return "\n".join(note or listing(path, (row.line for row in run)) for note, run in runs)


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
            shown.append((path, _listed(path, first_piece)))
    return shown


def _cited_rows(path: str, numbers: set[int], workspace: Workspace) -> list[Row]:
    lines = workspace.lines(path)
    changed = workspace.change and workspace.change.by_path.get(path)
    file = without_reformatting(changed or FileChange(path, path, "modified"))
    hunks = [hunk for hunk in file.hunks if hunk.lines]
    if hunks and numbers.isdisjoint(file.visible):
        closest = min(hunks, key=lambda hunk: abs(hunk.start - min(numbers)))
        numbers = numbers | set(range(closest.start, min(closest.end, closest.start + _REACH_OF_A_CITATION) + 1))
    numbers = numbers | bridges(numbers)
    context = {number: lines[number] for number in numbers - file.visible if number in lines}
    return [entry for position, entry in _interleaved(context, hunks) if position in numbers]


def _interleaved(context: Mapping[int, str], hunks: Sequence[Hunk]) -> list[tuple[int, Row]]:
    """Unchanged lines and hunks in the file's order, each row with where it stands at head."""
    placed = [(number, Row(DiffLine(number, number, text), None)) for number, text in context.items()]
    for index, hunk in enumerate(hunks):
        placed += [(position, Row(line, index)) for position, line in placed_lines(hunk)]
        if not hunk.lines:
            start = DiffLine(hunk.start, hunk.start, "")
            placed.append((hunk.start, Row(start, index, phrase("omissions", "reformatted"))))
    return sorted(placed, key=lambda pair: pair[0])


def _pieces(rows: Sequence[Row], most_tokens: int) -> Iterator[list[Row]]:
    piece: list[Row] = []
    size = 0
    for entry in rows:
        tokens = _tokens(entry)
        if piece and size + tokens > most_tokens:
            yield piece
            piece, size = [], 0
        piece.append(entry)
        size += tokens
    yield piece


def _tokens(row: Row) -> int:
    return estimate_tokens(row.note or row.line.text.strip()[:MOST_COLUMNS]) + 3
