"""Which unchanged lines a model needs beside a change, and which changed ones it can do without."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby, islice

from bot.agent.condensing import logged_by
from bot.agent.lookup import last_word
from bot.agent.workspace import ToolError, Workspace
from bot.change.model import DiffLine, FileChange, Hunk
from bot.syntax.languages import language_of
from bot.syntax.parsed import innermost

# An opening is sent again with each round of calls, and what is looked up only after it.
_MOST_CONTEXT_LINES = 40
# How far from a change its function is shown: the widest of these that keeps a file within the limit.
_REACHES = (80, 40, 20, 10, 5, 0)
LONGEST_NOTICE = 20
_SIGNATURE_LINES = 4
_MOST_HELPER_LINES = 20
_CPP_NOTICE = re.compile(r"(/\*+\n \* Copyright [^*\n]*\n)(?: \*(?: [^*\n]*)?\n)* \* [^*\n]*Licen[cs]e[^*\n]*\n")
_SCRIPT_NOTICE = re.compile(r"((?:#.*\n)*?# Copyright .*\n)(?:#[^\r\n]*\n)*# [^\r\n]*Licen[cs]e[^\r\n]*\n")
_CONSTANT = re.compile(r"(?:#define |(?:static |inline |const |constexpr )+[\w:]+ )(\w+)\b(?!\()")


def context_of(file: FileChange, workspace: Workspace, is_bare: bool) -> Mapping[int, str]:
    """A file that `is_bare` gets no more than its hunks need to be read rightly."""
    try:
        lines = workspace.lines(file.path)
    except ToolError:
        return {}
    wanted = set() if is_bare else _functions(file, workspace) | _helpers(file, lines, workspace)
    wanted |= bridges(wanted | file.visible)
    return {number: lines[number] for number in wanted - file.visible if number in lines}


def bridges(numbers: Collection[int]) -> set[int]:
    """The lone lines between these. A listing that skipped one would pass it off as blank."""
    return {number + 1 for number in numbers if number + 2 in numbers}


def _functions(file: FileChange, workspace: Workspace) -> set[int]:
    edges = {line for hunk in file.hunks for line in _edges(hunk)}
    for reach in _REACHES:
        wanted = {number for line in edges for number in function_around(workspace, file.path, line, reach)}
        if len(wanted - file.visible) <= _MOST_CONTEXT_LINES:
            break
    return wanted


def function_around(workspace: Workspace, path: str, line: int, reach: int) -> set[int]:
    """The signature of the function around a line, and as much of its body as is within reach."""
    symbol = innermost(workspace.symbols(path), line)
    if symbol is None:
        return set()
    nearby = range(max(symbol.start, line - reach), min(symbol.end, line + reach) + 1)
    return {*range(symbol.start, min(symbol.end, symbol.start + _SIGNATURE_LINES)), *nearby}


def licence_notice(file: FileChange) -> range:
    """Only a new file's is left out. An edit to one is the change."""
    is_new = file.status == "added" and file.hunks
    return notice_in(file.path, (line.text for line in file.hunks[0].lines)) if is_new else range(0)


def notice_in(path: str, lines: Iterable[str]) -> range:
    """The lines of a file's licence comment after the one with the copyright."""
    top = "".join(f"{line}\n" for line in islice(lines, LONGEST_NOTICE))
    found = (_CPP_NOTICE if language_of(path) == "cpp" else _SCRIPT_NOTICE).match(top)
    return range(found[1].count("\n") + 1, found[0].count("\n") + 1) if found else range(0)


def placed_lines(hunk: Hunk) -> Iterator[tuple[int, DiffLine]]:
    """A removed line stands with the line before it."""
    position = hunk.start
    for line in hunk.lines:
        position = line.new or position
        yield position, line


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


def _edges(hunk: Hunk) -> Iterator[int]:
    """Where each run of changes starts and ends at head. A log alone needs no more than the hunk around it."""
    for is_changed, run in groupby(placed_lines(hunk), key=lambda placed: placed[1].marker != " "):
        positions, lines = zip(*run, strict=True)
        if is_changed and not all(logged_by(side) for _, side in groupby(lines, key=lambda line: line.marker)):
            yield from (positions[0], positions[-1])
