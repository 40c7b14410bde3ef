"""Where a piece of code stands while it is compiled into closures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tree_sitter import Node

from bot.probe.cpp.machine import Site
from bot.probe.cpp.symbols import Namespace, Symbol
from bot.probe.cpp.types import AUTO, Type, temporary
from bot.probe.cpp.values import Cell, Unknown, Value
from bot.syntax.cpp import CppFile

if TYPE_CHECKING:
    from bot.probe.cpp.classes import Class
    from bot.probe.cpp.program import Program

Frame: TypeAlias = dict[object, Any]
"""The cells of one call's variables by their `Local`, with its object under THIS and its result under RESULT."""
THIS, RESULT = "this", "result"

Evaluate = Callable[[Frame], Value]
Locate = Callable[[Frame], Cell]
Execute = Callable[[Frame], str | None]
"""Gives None, or the keyword that leaves the statement: `break`, `continue` or `return`."""

Meaning: TypeAlias = Any
"""What a name stands for: a `Local`, `Type`, `Field`, `Static`, `Overloads`, `Constant` or a library's model."""


class Local:
    __slots__ = ("is_const",)

    def __init__(self, is_const: bool = False) -> None:
        self.is_const = is_const


class Constant(NamedTuple):
    value: Value


class Grammar(NamedTuple):
    """How each kind of syntax node is compiled. A node needs an entry in only one of `values` and `places`."""

    values: Mapping[str, Callable[["Scope", Node], Evaluate]]
    places: Mapping[str, Callable[["Scope", Node], Locate]]
    statements: Mapping[str, Callable[["Scope", Node], Execute]]
    type: Callable[["Scope", Node | None], Type]
    meaning: Callable[["Scope", Node], Meaning]
    entity: Callable[["Scope", list[Symbol]], Meaning]
    """What the symbols of one name stand for, given the scope that declares them."""


@dataclass
class Scope:
    program: "Program"
    file: CppFile
    namespace: Namespace = ()
    owner: "Class | None" = None
    names: dict[str, Meaning] = field(default_factory=dict)
    """Local variables, local types and template arguments."""
    used: tuple[Namespace, ...] = ()
    function: str = ""
    returns: Type = AUTO
    returns_reference: bool = False

    def inner(self) -> "Scope":
        return replace(self, names=dict(self.names))

    def site(self, node: Node) -> Site:
        return Site(self.program.machine, self.file.path, node)

    def type(self, node: Node | None) -> Type:
        return self.program.grammar.type(self, node)

    def meaning(self, name: Node) -> Meaning:
        return self.program.grammar.meaning(self, name)

    def value(self, node: Node) -> Evaluate:
        grammar = self.program.grammar
        if compile_value := grammar.values.get(node.type):
            return compile_value(self, node)
        if compile_place := grammar.places.get(node.type):
            locate = compile_place(self, node)
            return lambda frame: locate(frame).value
        site, reason = self.site(node), f"a {node.type.replace('_', ' ')} is not supported"

        def skip(frame: Frame) -> Unknown:
            site.assume(reason)
            return Unknown(reason)

        return skip

    def place(self, node: Node) -> Locate:
        """The cell that an expression names; a temporary one if it names none."""
        if compile_place := self.program.grammar.places.get(node.type):
            return compile_place(self, node)
        evaluate = self.value(node)
        return lambda frame: temporary(evaluate(frame))

    def statement(self, node: Node) -> Execute:
        if compile_statement := self.program.grammar.statements.get(node.type):
            return compile_statement(self, node)
        site = self.site(node)

        def refuse(frame: Frame) -> None:
            raise site.unsupported("code that does not parse" if node.is_error else node.type.replace("_", " "))

        return refuse

    def constant(self, node: Node) -> Value:
        """The value of an expression that needs no call frame, such as an array's size."""
        try:
            return self.value(node)({})
        except KeyError:
            return Unknown("not a constant")


def always(value: Value) -> Evaluate:
    return lambda frame: value
