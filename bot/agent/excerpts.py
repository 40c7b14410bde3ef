"""A changed file as a model reads it: its hunks inside the code around them, in pieces that fit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from bot.agent.listing import listing
from bot.agent.lookup import last_word
from bot.agent.messages import estimate_tokens
from bot.agent.workspace import ToolError, Workspace
from bot.change.model import DiffLine, FileChange, Hunk
from bot.findings import Finding
from bot.operators.layout import Role
from bot.syntax.languages import language_of
from bot.syntax.parsed import innermost

_MOST_CONTEXT_LINES = 80
# How far from a change its function is shown: the widest of these that keeps a file within the limit.
_REACHES = (80, 40, 20, 10, 5)
_REACH_OF_A_CITATION = 40
_LONGEST_NOTICE = 20
_LINES_AROUND_A_CITATION = 6
_SIGNATURE_LINES = 4
_MOST_HELPER_LINES = 20
_CPP_NOTICE = re.compile(r"(/\*+\n \* Copyright [^*\n]*\n)(?: \*(?: [^*\n]*)?\n)* \* [^*\n]*Licen[cs]e[^*\n]*\n")
_SCRIPT_NOTICE = re.compile(r"((?:#.*\n)*?# Copyright .*\n)(?:#.*\n)*# .*Licen[cs]e.*\n")
_CONSTANT = re.compile(r"(?:#define |(?:static |inline |const |constexpr )+[\w:]+ )(\w+)\b(?!\()")


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    file: FileChange
    role: Role
    listing: str
    tokens: int
    starts: tuple[int, ...]
    """The first line of each hunk, or part of a hunk, that it shows."""
    skills: tuple[str, ...]
    """Those of each hunk in turn, so a skill appears once for every hunk that it is paired with."""
    is_partial: bool = False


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
                    skills=tuple(skill for hunk in starts for skill in skills[hunk]),
                    is_partial=len(pieces) > 1,
                )
            )
    return excerpts


def cited_code(finding: Finding, workspace: Workspace, most_tokens: int) -> list[tuple[str, str]]:
    """By path, the code around each line that a finding cites, with the hunks that are there or nearest."""
    wanted: dict[str, set[int]] = {}
    for path, line in [(finding.path, finding.line), *((site.path, site.line) for site in finding.evidence)]:
        nearby = range(line - _LINES_AROUND_A_CITATION, line + _LINES_AROUND_A_CITATION + 1)
        wanted.setdefault(path, set()).update(_surroundings(workspace, path, line, _REACH_OF_A_CITATION) or nearby)
    shown = []
    for path, numbers in wanted.items():
        with suppress(ToolError):
            rows = _cited_rows(path, numbers, workspace)
            first_piece = next(_pieces(rows, most_tokens // len(wanted)))
            shown.append((path, listing(path, (line for line, _ in first_piece))))
    return shown


def _cited_rows(path: str, numbers: set[int], workspace: Workspace) -> list[_Row]:
    lines = workspace.lines(path)
    file = workspace.change.by_path.get(path) if workspace.change else None
    hunks = file.hunks if file else ()
    if hunks and file and numbers.isdisjoint(file.visible):
        closest = min(hunks, key=lambda hunk: abs(hunk.start - min(numbers)))
        numbers = numbers | set(range(closest.start, min(closest.end, closest.start + _REACH_OF_A_CITATION) + 1))
    visible = file.visible if file else frozenset()
    context = {number: lines[number] for number in numbers - visible if number in lines}
    return [entry for position, entry in _interleaved(context, hunks) if position in numbers]


def _surroundings(workspace: Workspace, path: str, line: int, reach: int) -> set[int]:
    """The signature of the function around a line, and as much of its body as is within reach."""
    symbol = innermost(workspace.symbols(path), line)
    if symbol is None:
        return set()
    nearby = range(max(symbol.start, line - reach), min(symbol.end, line + reach) + 1)
    return {*range(symbol.start, min(symbol.end, symbol.start + _SIGNATURE_LINES)), *nearby}


def _rows(file: FileChange, role: Role, workspace: Workspace) -> list[_Row]:
    context = {} if file.status == "added" or role in ("test", "example") else _context(file, workspace)
    notice = _licence_notice(file)
    return [entry for _, entry in _interleaved(context, file.hunks) if entry.line.new not in notice]


def _licence_notice(file: FileChange) -> range:
    """The lines of a new file's licence comment after the one with the copyright."""
    if file.status != "added" or not file.hunks:
        return range(0)
    top = "".join(f"{line.text}\n" for line in file.hunks[0].lines[:_LONGEST_NOTICE])
    found = (_CPP_NOTICE if language_of(file.path) == "cpp" else _SCRIPT_NOTICE).match(top)
    return range(found[1].count("\n") + 1, found[0].count("\n") + 1) if found else range(0)


def _interleaved(context: Mapping[int, str], hunks: Sequence[Hunk]) -> list[tuple[int, _Row]]:
    """Unchanged lines and hunks in the file's order, each row with where it stands at head."""
    placed = [(number, _Row(DiffLine(number, number, text), None)) for number, text in context.items()]
    placed += [(position, _Row(line, index)) for index, hunk in enumerate(hunks) for position, line in _placed(hunk)]
    return sorted(placed, key=lambda pair: pair[0])


def _placed(hunk: Hunk) -> Iterator[tuple[int, DiffLine]]:
    """A removed line stands with the line before it."""
    position = hunk.start
    for line in hunk.lines:
        position = line.new or position
        yield position, line


def _context(file: FileChange, workspace: Workspace) -> Mapping[int, str]:
    try:
        lines = workspace.lines(file.path)
    except ToolError:
        return {}
    edges = {line for hunk in file.hunks for line in _edges(hunk)}
    for reach in _REACHES:
        wanted = {number for line in edges for number in _surroundings(workspace, file.path, line, reach)}
        if len(wanted - file.visible) <= _MOST_CONTEXT_LINES:
            break
    wanted |= _helpers(file, lines, workspace)
    return {number: lines[number] for number in wanted - file.visible if number in lines}


def _helpers(file: FileChange, lines: Mapping[int, str], workspace: Workspace) -> set[int]:
    """The file's own constants and short functions that the changed lines name. Each saves the model a round."""
    changed = (line.text for hunk in file.hunks for line in hunk.lines if line.marker != " ")
    names = set(re.findall(r"\w+", " ".join(changed)))
    spans = [range(it.start, it.end + 1) for it in workspace.symbols(file.path) if last_word(it.name) in names]
    spans += [range(at, at + 1) for at, text in lines.items() if (it := _CONSTANT.match(text)) and it[1] in names]
    shown: set[int] = set()
    for span in sorted(spans, key=len):
        if len(shown) + len(span) <= _MOST_HELPER_LINES:
            shown.update(span)
    return shown


def _edges(hunk: Hunk) -> tuple[int, ...]:
    """Where its first and last changes stand at head. Whatever lies between them is in the hunk."""
    changed = [position for position, line in _placed(hunk) if line.marker != " "]
    return (*changed[:1], *changed[-1:])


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
