"""Finds names in a snapshot, nearest to the operator first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from posixpath import commonpath, splitext
from typing import NamedTuple

from bot.agent.workspace import ToolError, Workspace
from bot.change.snapshot import Match, is_within
from bot.cpp.resolver import resolver_for
from bot.errors import LimitError, UnreadableError
from bot.operators.layout import operator_root, role_of
from bot.syntax.languages import language_of

_MOST_FILES_PARSED = 12
_MOST_USES_ELSEWHERE = 40
_LONGEST_LINE_OF_CODE = 500
_PROTOTYPE = re.compile(r"[^{}]*\)[\s\w]*(?:= 0)?;\s*(?://.*)?")
_AFTER_A_TYPE = (
    r"(?: \b(?!return\b|else\b|new\b)\w+ | [>*&] | decltype\(\w+\) ) [\s*&]+ (?: \w+ (?:<[^()]*>)? :: )* NAME"
)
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


class Focus(NamedTuple):
    folder: str
    paths: Sequence[str]
    listings: Mapping[str, str]


class Definition(NamedTuple):
    name: str
    path: str
    start: int
    end: int


class Definitions(NamedTuple):
    usable: list[Definition]
    namesakes: list[Definition]
    """Other operators' private ones."""
    unread: int = 0
    """How many more files may hold one."""


def nearest(workspace: Workspace, text: str, folder: str) -> list[Match]:
    """The matches in `folder`, or if it has none, everywhere. Tests and docs come last."""
    for place in dict.fromkeys((folder, "")):
        if found := workspace.search([text], place):
            return by_closeness(found, folder)
    return []


def by_closeness(matches: list[Match], folder: str) -> list[Match]:
    def distance(path: str) -> tuple[bool, int]:
        aside = role_of(path) in ("test", "example", "docs", "readme")
        return aside, -len(commonpath([path, folder]))

    distances = {path: distance(path) for path in {match.path for match in matches}}
    return sorted(matches, key=lambda match: distances[match.path])


def definitions(workspace: Workspace, name: str, focus: Focus) -> Definitions:
    """Of a function, class, macro, constant or member."""
    name, word = name.strip().removesuffix("()"), last_word(name)
    if resolved := _resolved(workspace, name, focus):
        return Definitions(resolved, [])
    # Members of a class that is not named, Python, and code that the files under review do not include.
    candidates: list[Definition] = []
    for place in dict.fromkeys((focus.folder, "")):
        matches = by_closeness(list(filter(_is_code, workspace.search([word], place))), focus.folder)
        paths = _files_with_a_heading(name, matches)
        unread = len(paths[_MOST_FILES_PARSED:])
        found = list(_functions_and_classes(workspace, word, paths[:_MOST_FILES_PARSED]))
        found = found or list(_declarations(workspace, word, matches))
        if name != word and (exact := [definition for definition in found if definition.name == name]):
            return Definitions(exact, [])
        candidates = candidates or found
        if candidates and name == word:
            break
    # Many operators have a `CeilAlign` of their own. Taking one for the SDK's would raise a false alarm.
    foreign = {path for path in {it.path for it in candidates} if _is_foreign(path, workspace, focus)}
    usable = [definition for definition in candidates if definition.path not in foreign]
    return Definitions(usable, [definition for definition in candidates if definition.path in foreign], unread)


def _resolved(workspace: Workspace, name: str, focus: Focus) -> list[Definition]:
    """What the name means to the files under review, or else to their operator's."""
    word, qualified = last_word(name), name.replace("->", "::").replace(".", "::")
    own = [match.path for match in workspace.search([word], focus.folder)] if focus.folder else ()
    sources = [path for path in (*focus.paths, *own) if language_of(path) == "cpp" and workspace.head.exists(path)]
    for path in dict.fromkeys(sources):
        with suppress(LimitError, UnreadableError):
            if word in workspace.code.outline(path).words and role_of(path) not in ("test", "example"):
                spans = resolver_for(workspace.code, path).definitions(qualified) or []
                # A header may show only prototypes. Their bodies are in a source that comes later.
                if not all(_PROTOTYPE.fullmatch(workspace.lines(at)[end]) for at, _, end in spans):
                    return [Definition(name, at, start, _end_of(workspace, at, start, end)) for at, start, end in spans]
    return []


def _end_of(workspace: Workspace, path: str, start: int, end: int) -> int:
    """A macro's continued lines are not in any tree."""
    return end if end > start else _statement_end(workspace.lines(path), start)


def uses(workspace: Workspace, name: str, folder: str) -> tuple[list[Match], bool]:
    """Everywhere, since operators share code, and whether a name was so common that only `folder` is listed."""
    whole_word = re.compile(rf"\b{re.escape(last_word(name))}\b")
    found = [at for at in workspace.search([last_word(name)], "") if _is_code(at) and whole_word.search(at.text)]
    inside = [match for match in found if is_within(match.path, folder)]
    is_narrowed = bool(inside) and len(found) - len(inside) > _MOST_USES_ELSEWHERE
    return by_closeness(inside if is_narrowed else found, folder), is_narrowed


def last_word(name: str) -> str:
    return re.split(r"::|\.|->", name.strip().removesuffix("()"))[-1]


def _is_foreign(path: str, workspace: Workspace, focus: Focus) -> bool:
    root = operator_root(workspace.head, path)
    # A folder of shared code has an operator's parts too.
    if is_within(path, focus.folder) or root is None or "common" in root.split("/")[-1]:
        return False
    if any(is_within(shown, root) for shown in focus.paths):
        return False
    sources = (source for source in focus.paths if language_of(source) == "cpp" and workspace.head.exists(source))
    # A definition in `x.cpp` is reached through `x.h`.
    return all(
        splitext(path)[0] != splitext(it)[0] for source in sources for it in workspace.code.include_closure(source)
    )


def _files_with_a_heading(name: str, matches: list[Match]) -> list[str]:
    """Those with a line that looks like the head of a definition, first where it has the whole name."""
    heading = re.compile(_HEADING.replace("NAME", re.escape(last_word(name))), re.VERBOSE)
    heads = sorted((match for match in matches if heading.search(match.text)), key=lambda match: name not in match.text)
    return list(dict.fromkeys(match.path for match in heads))


def _functions_and_classes(workspace: Workspace, word: str, paths: list[str]) -> Iterator[Definition]:
    for path in paths:
        named = [symbol for symbol in workspace.symbols(path) if last_word(symbol.name) == word]
        for symbol in named:
            # A constructor comes with its class.
            if not any(outer.start < symbol.start <= outer.end for outer in named):
                yield Definition(symbol.name, path, symbol.start, symbol.end)


def _declarations(workspace: Workspace, word: str, matches: list[Match]) -> Iterator[Definition]:
    declaration = re.compile(_DECLARATION.replace("NAME", re.escape(word)), re.VERBOSE)
    for path, line, _ in (match for match in matches if declaration.match(match.text)):
        with suppress(ToolError):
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


def _is_code(match: Match) -> bool:
    return language_of(match.path) in ("cpp", "python") and len(match.text) <= _LONGEST_LINE_OF_CODE
