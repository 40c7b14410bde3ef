"""Which functions of a kernel's headers an entry, or one branch of it, can run."""

from collections.abc import Container, Iterable

from tree_sitter import Node

from bot.syntax.codebase import Codebase
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Class, Function
from bot.syntax.directives import Outline
from bot.syntax.nodes import line, text
from bot.syntax.parsed import per_file

_NAMES = ("identifier", "field_identifier", "type_identifier", "namespace_identifier")


def reachable(code: Codebase, entry_path: str, names: Iterable[str]) -> list[Function]:
    """By name alone: a method counts once both it and its class are named, whatever the template arguments."""
    known, reached = set(names), []
    waiting = [part for path in code.include_closure(entry_path) for part in _parts(code.cpp(path))]
    while ready := [part for part in waiting if part[0] <= known]:
        waiting = [part for part in waiting if not part[0] <= known]
        for _, used, function in ready:
            known |= used
            reached += [function] if function else []
    return reached


def names_between(file: CppFile, start: int, end: int) -> set[str]:
    return names_on(file, range(start, end + 1))


def names_on(file: CppFile, lines: Container[int]) -> set[str]:
    return {text(node) for node in file.nodes(*_NAMES) if line(node) in lines}


@per_file
def _parts(file: CppFile) -> list[tuple[set[str], set[str], Function | None]]:
    """For each function, class and alias: the names that bring it in, and those that it uses."""
    return [
        *(
            ({function.name, function.owner or function.name}, _names(file, function.node), function)
            for function in file.functions
        ),
        *(({found.name}, _class_names(file, found), None) for found in file.classes),
        *(({alias}, set(Outline(meaning).words), None) for alias, meaning in file.aliases.items()),
    ]


def _class_names(file: CppFile, found: Class) -> set[str]:
    types = {text(node) for node in file.nodes("type_identifier", within=found.node)}
    return types | {"operator()", "operator="}


def _names(file: CppFile, node: Node) -> set[str]:
    return {text(name) for name in file.nodes(*_NAMES, within=node)}
