"""What a file's `#include` and `#define` lines say. This is all that is read of most headers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from bot.syntax.lexing import strip_comments

_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(\w*)((?:[^\\\n]++|\\[ \t]*\n|\\)*+)")
_CONTINUATION = re.compile(r"\\[ \t]*\n")
_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_INCLUDED = re.compile(r'["<]([^">]+)[">]')
_ALIAS = re.compile(r"using\s+(\w+)\s*=|typedef\s[^;{]{1,200}?(\w+)\s*;")
_BEFORE_A_DECLARED_NAME = re.compile(r"(?:(?<!return)(?<=[\w)])\s|[*&]|(?<!-)>|[\w>]::|[:}]\s|\w\()\s*\Z")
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

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.body))


class Outline:
    """A file without its comments, and the directives in it."""

    def __init__(self, source: str) -> None:
        self.code = strip_comments(source)
        self.directives = list(_directives(self.code))
        self.includes = [
            Include(match[1].replace("\\", "/"), directive.line, match[0][0] == '"')
            for directive in self.directives
            if directive.keyword == "include" and (match := _INCLUDED.match(directive.argument))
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
        return frozenset(_WORD.findall(self.code))

    def may_declare(self, name: str) -> bool:
        """False if a name only ever stands where a function or class cannot be declared, such as after `.` or `=`."""
        if name not in self._declarable:
            places = (match.start() for match in re.finditer(rf"{re.escape(name)}\b", self.code))
            self._declarable[name] = any(
                _BEFORE_A_DECLARED_NAME.search(self.code, max(0, at - 40), at) for at in places
            )
        return self._declarable[name]

    @cached_property
    def aliased(self) -> frozenset[str]:
        """The names that `using` and `typedef` declare."""
        return frozenset(using or typedef for using, typedef in _ALIAS.findall(self.code))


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
