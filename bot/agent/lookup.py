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
_MOST_DECLARATIONS = 40
_LONGEST_LINE_OF_CODE = 500
_AFTER_A_TYPE = r"(?: \b(?!return\b|else\b|new\b)\w+ | [>*&] ) [\s*&]+ (?: \w+ (?:<[^()]*>)? :: )* NAME"
_HEADING = rf"""
    {_AFTER_A_TYPE} \s* [(:{{]
    | ^\s* (?: [^(]*:: )? NAME \( [^;]*$        # the return type is on the line before
    | (?: class | struct | DATA_DEF\( ) \s* NAME \b
"""
_DECLARATION = rf"""
    \s* \# \s* define \s+ NAME \b
    | [^(]* {_AFTER_A_TYPE} \s* (?: [=;\[{{:] | $ )
    | \s* NAME \s* (?: = [^;]* )? , \s* (?: //.* )? $   # an enumerator
    | NAME \s* [:=]                             # a Python constant
    | \s* TILING_DATA_FIELD_DEF .* \b NAME \)
"""


class Definition(NamedTuple):
    name: str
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
    name, word = name.strip().removesuffix("()"), last_word(name)
    namesakes: list[Definition] = []
    for place in dict.fromkeys((folder, "")):
        matches = by_closeness(list(filter(_is_code, workspace.search([word], place))), folder)
        found = list(_functions_and_classes(workspace, word, matches)) or list(_declarations(workspace, word, matches))
        if exact := [definition for definition in found if name in (word, definition.name)]:
            return exact
        namesakes = namesakes or found
    return namesakes


def uses(workspace: Workspace, name: str, folder: str) -> list[Match]:
    whole_word = re.compile(rf"\b{re.escape(last_word(name))}\b")
    return nearest(workspace, last_word(name), folder, lambda at: _is_code(at) and whole_word.search(at.text))


def last_word(name: str) -> str:
    return re.split(r"::|\.|->", name.strip().removesuffix("()"))[-1]


def _functions_and_classes(workspace: Workspace, word: str, matches: list[Match]) -> Iterator[Definition]:
    # Parsing is slow, so only files with a line that looks like the head of a definition are parsed.
    heading = re.compile(_HEADING.replace("NAME", re.escape(word)), re.VERBOSE)
    for path in list(dict.fromkeys(match.path for match in matches if heading.search(match.text)))[:_MOST_FILES_PARSED]:
        for symbol in _symbols_in(workspace.code, path):
            if last_word(symbol.name) == word:
                yield Definition(symbol.name, path, symbol.start, symbol.end)


def _declarations(workspace: Workspace, word: str, matches: list[Match]) -> Iterator[Definition]:
    declaration = re.compile(_DECLARATION.replace("NAME", re.escape(word)), re.VERBOSE)
    for path, line, _ in [match for match in matches if declaration.match(match.text)][:_MOST_DECLARATIONS]:
        yield Definition(word, path, line, _statement_end(workspace.lines(path), line))


def _statement_end(lines: dict[int, str], start: int) -> int:
    """Past continued macro lines and open braces."""
    depth = 0
    for number in range(start, len(lines) + 1):
        text = lines[number].rstrip()
        depth += text.count("{") - text.count("}")
        if depth <= 0 and not text.endswith(("\\", "=")):
            return number
    return start


def _symbols_in(code: Codebase, path: str) -> list[Symbol]:
    with suppress(FileNotFoundError, LimitError, UnreadableError):
        return (code.cpp(path) if language_of(path) == "cpp" else code.python(path)).symbols
    return []


def _is_code(match: Match) -> bool:
    return language_of(match.path) in ("cpp", "python") and len(match.text) <= _LONGEST_LINE_OF_CODE
