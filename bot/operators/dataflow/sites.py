"""An expression together with its file, and the places that store into a name."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.findings import Evidence
from bot.syntax import nodes
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import Function
from bot.syntax.nodes import arguments, callee, field, last_name, operator, receiver, strip_casts
from bot.syntax.parsed import per_file
from bot.text import Text

NAMES = ("identifier", "field_identifier", "field_expression", "qualified_identifier")
_APPENDS = ("push_back", "emplace_back")


class Site(NamedTuple):
    file: CppFile
    node: Node

    def at(self, node: Node) -> "Site":
        return Site(self.file, node)

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def line(self) -> int:
        return nodes.line(self.node)

    @property
    def text(self) -> str:
        return " ".join(nodes.text(self.node).split())

    @property
    def function(self) -> Function | None:
        return self.file.function_at(self.node)

    def evidence(self, note: Text) -> Evidence:
        return Evidence(self.path, self.line, note)


class Write(NamedTuple):
    """`target operator value`. An initialiser, an argument and a returned value have the operator `=`."""

    target: Node
    operator: str
    value: Site


def storage(node: Node) -> Node:
    """The variable behind `a[i]`, `*a`, `&a` or `a.at(i)`. An array and its elements count as one variable."""
    while True:
        node = strip_casts(node)
        if node.type in ("subscript_expression", "pointer_expression"):
            node = field(node, "argument") or node.named_children[0]
        elif callee(node) in ("at", "data", "front", "back") and (container := receiver(node)):
            node = container
        else:
            return node


def name_of(node: Node) -> str:
    """`rows` for `rows`, `data->rows[1]`, `data.get_rows()` and `data.set_rows(n)`; empty for other expressions."""
    node = storage(node)
    if callee(node).startswith(("get_", "set_")):
        return callee(node)[4:]
    return last_name(node) if node.type in NAMES else ""


def is_field(node: Node) -> bool:
    """Whether the variable belongs to another object than `this`."""
    node = storage(node)
    return node.type == "call_expression" or (
        node.type == "field_expression" and nodes.text(field(node, "argument")) != "this"
    )


@per_file
def writes_by_name(file: CppFile) -> dict[str, list[Write]]:
    """Assignments, member initialisers, tiling setters and appends. The initialisers of locals are not here."""
    found: dict[str, list[Write]] = {}
    for write in _writes(file):
        found.setdefault(name_of(write.target), []).append(write)
    return found


def _writes(file: CppFile) -> Iterator[Write]:
    for node in file.nodes("assignment_expression", "field_initializer"):
        yield Write(node.named_children[0], operator(node) or "=", Site(file, node.named_children[-1]))
    for call in file.nodes("call_expression"):
        name, target = callee(call), receiver(call)
        if target and (name.startswith("set_") or name in _APPENDS) and len(given := arguments(call)) == 1:
            yield Write(target if name in _APPENDS else call, "=", Site(file, given[0]))


class Argument(NamedTuple):
    call: Node
    position: int
    node: Node


@per_file
def arguments_by_name(file: CppFile) -> dict[str, list[Argument]]:
    """The calls that are given each variable, and so may fill it."""
    found: dict[str, list[Argument]] = {}
    for call in file.nodes("call_expression"):
        for position, node in enumerate(arguments(call)):
            if node.type in (*NAMES, "pointer_expression", "subscript_expression"):
                found.setdefault(name_of(node), []).append(Argument(call, position, node))
    return found


def names_in(node: Node) -> set[str]:
    """The last names of all variables that an expression reads."""
    parts = (part for part in nodes.walk(node) if part.type in ("identifier", "field_identifier"))
    return {nodes.text(part).removeprefix("get_") for part in parts}
