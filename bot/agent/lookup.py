"""Finds names in a snapshot, nearest to the operator first."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from posixpath import commonpath
from typing import NamedTuple

from bot.agent.workspace import Workspace
from bot.change.snapshot import Match
from bot.errors import LimitError, UnreadableError
from bot.operators.layout import role_of
from bot.syntax.codebase import Codebase
from bot.syntax.languages import language_of
from bot.syntax.parsed import Symbol

_MOST_FILES_PARSED = 12


class Definition(NamedTuple):
    path: str
    start: int
    end: int


def nearest(workspace: Workspace, text: str, folder: str, keep: Callable[[Match], object] = bool) -> list[Match]:
    """The matches in `folder`, or if it has none, everywhere. Tests and docs come last."""
    for place in dict.fromkeys((folder, "")):
        if found := [match for match in workspace.search([text], place) if keep(match)]:
            return by_closeness(found, folder)
    return []


def by_closeness(matches: list[Match], folder: str) -> list[Match]:
    def distance(path: str) -> tuple[bool, int]:
        aside = role_of(path) in ("test", "example", "docs", "readme")
        return aside, -len(commonpath([path, folder]))

    distances = {path: distance(path) for path in {match.path for match in matches}}
    return sorted(matches, key=lambda match: distances[match.path])


def definitions(workspace: Workspace, name: str, folder: str) -> list[Definition]:
    """Of a function, class, macro, constant or member: in `folder`, or else wherever there is one."""
    word = last_word(name)
    for place in dict.fromkeys((folder, "")):
        matches = by_closeness([match for match in workspace.search([word], place) if _is_code(match.path)], folder)
        if found := list(dict.fromkeys(_defined(workspace, name, matches))):
            return found
    return []


def uses(workspace: Workspace, name: str, folder: str) -> list[Match]:
    whole_word = re.compile(rf"\b{re.escape(last_word(name))}\b")
    return nearest(workspace, last_word(name), folder, lambda at: _is_code(at.path) and whole_word.search(at.text))


def symbols_in(code: Codebase, path: str) -> list[Symbol]:
    with suppress(FileNotFoundError, LimitError, UnreadableError):
        if _is_code(path):
            return (code.cpp(path) if language_of(path) == "cpp" else code.python(path)).symbols
    return []


def last_word(name: str) -> str:
    return re.split(r"::|\.|->", name.strip().removesuffix("()"))[-1]


def _defined(workspace: Workspace, name: str, matches: list[Match]) -> Iterator[Definition]:
    word = re.escape(last_word(name))
    typed = rf"(?:\b(?!return\b|else\b|new\b)\w+|[>*&])[\s*&]+(?:\w+(?:<[^()]*>)?::)*{word}"
    # Parsing is slow, so only files with a line that looks like the head of a definition are parsed.
    heading = re.compile(rf"{typed}\s*[(:{{]|^(?:\S+::)?{word}\(|(?:class|struct|DATA_DEF\()\s*{word}\b")
    paths = list(dict.fromkeys(match.path for match in matches if heading.search(match.text)))[:_MOST_FILES_PARSED]
    named = [
        (symbol.name, Definition(path, symbol.start, symbol.end))
        for path in paths
        for symbol in symbols_in(workspace.code, path)
        if last_word(symbol.name) == last_word(name)
    ]
    yield from [place for qualified, place in named if qualified == name] or [place for _, place in named]
    if named:
        return
    declaring = re.compile(rf"#\s*define\s+{word}\b|{typed}\s*[=;\[{{]|^\s*{word}\s*=.*,|^{word}\s*[:=]|, {word}\);")
    for match in matches:
        if declaring.search(match.text) and "(" not in match.text.partition(last_word(name))[0].replace("_DEF(", ""):
            yield Definition(match.path, match.line, _statement_end(workspace.lines(match.path), match.line))


def _statement_end(lines: dict[int, str], start: int) -> int:
    """Past continued macro lines and open braces."""
    depth = 0
    for number in range(start, len(lines) + 1):
        text = lines[number].rstrip()
        depth += text.count("{") - text.count("}")
        if depth <= 0 and not text.endswith(("\\", "=")):
            return number
    return start


def _is_code(path: str) -> bool:
    return language_of(path) in ("cpp", "python")
