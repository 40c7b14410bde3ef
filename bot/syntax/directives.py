"""What a file's `#include` and `#define` lines say. This is all that is read of most headers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from bot.syntax.lexing import strip_comments

_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(\w*)((?>(?:[^\\\n]++|\\[ \t]*\n|\\)*))")
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_INCLUDED = re.compile(r'["<]([^">]+)[">]')
_BEFORE_A_DECLARED_NAME = re.compile(r"(?:(?<!return)(?<=[\w)])\s|[*&]|(?<!-)>|[\w>]::|[:}]\s|\w\()\s*\Z")
_PASTED = re.compile(r"\b\w++(?:\s*##\s*\w++)+")
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)


class Directive(NamedTuple):
    keyword: str
    argument: str
    line: int
    start: int
    end: int


class Include(NamedTuple):
    name: str
    line: int
    is_quoted: bool


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: tuple[str, ...] | None
    """None for an object-like macro. A variadic parameter ends in `...`."""
    body: str
    line: int = field(compare=False)
    is_ambiguous: bool = field(default=False, compare=False)
    """Another `#if` branch, which some build may take, defines it differently."""

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.body)

    @cached_property
    def pasted_words(self) -> list[list[str]]:
        """The parts of each name that `##` makes."""
        return [re.findall(r"\w+", chain) for chain in _PASTED.findall(self.body)]


class Outline:
    """A file without its comments, and the directives in it."""

    def __init__(self, source: str) -> None:
        self.is_garbled = "\0" in source or "\r" in source
        """As UTF-16 is, and lines that end in CR alone."""
        self.code = strip_comments(source)
        self.directives = list(_directives(self.code))
        self.includes = [
            include
            for directive in self.directives
            if directive.keyword == "include" and (include := include_in(directive.argument, directive.line))
        ]
        self.definitions = [
            _macro(match, directive.line)
            for directive in self.directives
            if directive.keyword == "define" and (match := _DEFINITION.match(directive.argument))
        ]
        self.macros = {macro.name: macro for macro in reversed(self.definitions)}
        self._declarable: dict[str, bool] = {}

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.code)

    @cached_property
    def definition_at(self) -> dict[int, Macro]:
        return {macro.line: macro for macro in self.definitions}

    @cached_property
    def include_at(self) -> dict[int, Include]:
        return {include.line: include for include in self.includes}

    @cached_property
    def guard(self) -> Directive | None:
        """The `#ifndef` of the include guard."""
        listed = [directive for directive in self.directives if directive.keyword not in ("pragma", "include")]
        if len(listed) < 3 or listed[0].keyword != "ifndef" or listed[1].keyword != "define":
            return None
        macro = self.definition_at.get(listed[1].line)
        return listed[0] if macro and macro.name == listed[0].argument and not macro.body else None

    def may_declare(self, name: str) -> bool:
        """False if a name only ever stands where a function or class cannot be declared, such as after `.` or `=`."""
        if name not in self._declarable:
            places = (match.start() for match in re.finditer(rf"{re.escape(name)}\b", self.code))
            self._declarable[name] = any(
                _BEFORE_A_DECLARED_NAME.search(self.code, max(0, at - 40), at) for at in places
            )
        return self._declarable[name]


def words_in(code: str) -> frozenset[str]:
    return frozenset(_WORD.findall(code))


def include_in(argument: str, line: int) -> Include | None:
    match = _INCLUDED.match(argument)
    return match and Include(match[1].replace("\\", "/"), line, match[0][0] == '"')


def _directives(code: str) -> Iterator[Directive]:
    line, counted = 1, 0
    # The pattern starts at the previous line's end, so its offsets are one ahead of those in `code`.
    for match in _DIRECTIVE.finditer("\n" + code):
        line += code.count("\n", counted, match.start())
        counted = match.start()
        yield Directive(match[1], _CONTINUATION.sub(" ", match[2]).strip(), line, match.start(), match.end() - 1)


def _macro(definition: re.Match[str], line: int) -> Macro:
    name, parameters, body = definition.groups()
    names = None if parameters is None else tuple(filter(None, "".join(parameters.split()).split(",")))
    return Macro(name, names, body.strip(), line)
