"""Gives a declared variable, field or parameter its type and its first value."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from bot.probe.cpp.library import TemplateArgument
from bot.probe.cpp.machine import Site
from bot.probe.cpp.scope import Constant, Frame, Locate, Meaning, Scope
from bot.probe.cpp.types import (
    AUTO,
    CHAR,
    INT64,
    STRING,
    ArrayType,
    Compound,
    OpaqueType,
    PointerType,
    ScalarType,
    Type,
    temporary,
)
from bot.probe.cpp.values import Braces, Cell, Int, Unknown, Unset, Value, traced
from bot.syntax.declarations import Variable
from bot.syntax.nodes import field, last_name


def declared_type(scope: Scope, variable: Variable) -> Type:
    type = with_pointers(scope.type(field(variable.node, "type")), variable.pointers)
    for extent in reversed(variable.extents):
        length = scope.constant(extent) if extent else None
        if isinstance(length, Unknown):
            return OpaqueType(f"{type.name}[]")
        type = ArrayType(type, length.number if length else None)
    return type


def with_pointers(type: Type, pointers: int) -> Type:
    for _ in range(pointers):
        type = PointerType(type)
    return type


def bound(type: Type, cell: Cell, at: Site) -> Cell:
    """What a reference of this type refers to: the cell itself, unless its value has to be converted first."""
    if cell.type is type:
        return cell
    value = cell.value
    if isinstance(type, ScalarType):
        if isinstance(cell.type, ScalarType) and cell.type.name == type.name:
            return cell
    elif type is AUTO or type is STRING or isinstance(type, PointerType | OpaqueType | ArrayType):
        if type.__class__ is OpaqueType or value.__class__ is not Braces:
            return cell
    elif isinstance(value, Compound | Unknown):
        return cell
    return Cell(type.convert(value, at), type)


def initialised(type: Type, value: object, at: Site, name: str = "") -> Cell:
    value = type.convert(value, at)
    if at.machine.tracing or value.__class__ is Unset:
        value = traced(value, name, at)
    return temporary(value) if type is AUTO else Cell(value, type)


def initialiser(scope: Scope, variable: Variable, type: Type, source: Node | None, zeroed: bool = False) -> Locate:
    """Makes the variable's cell from `source`: an expression, braces, constructor arguments or nothing."""
    name = variable.name
    at = scope.site(source.parent if source and source.parent else variable.node)
    if source is None:
        return lambda frame: Cell(type.default(at, None if zeroed else name), type)
    if source.type in ("argument_list", "parameter_list") and not (
        (variable.is_reference or type is AUTO) and source.named_child_count
    ):
        arguments = [scope.place(argument) for argument in source.named_children]
        return lambda frame: Cell(traced(type.construct([locate(frame) for locate in arguments], at), name, at), type)
    is_wrapped = source.type == "argument_list" or (source.type == "initializer_list" and source.named_child_count == 1)
    if is_wrapped and (variable.is_reference or (type is AUTO and not _follows_equals(source))):
        source = source.named_children[0]
    if variable.is_reference:
        locate = scope.place(source)
        return lambda frame: bound(type, locate(frame), at)
    evaluate = scope.value(source)
    if isinstance(type, ArrayType) and type.element is CHAR:
        return lambda frame: temporary(evaluate(frame))
    return lambda frame: initialised(type, evaluate(frame), at, name)


def _follows_equals(node: Node) -> bool:
    return node.prev_sibling is not None and node.prev_sibling.type == "="


class Static:
    """A global, a static member or a static local. Constants outlive a run; the others start afresh in each."""

    def __init__(self, scope: Scope, variable: Variable) -> None:
        self.is_const = variable.is_const
        self._scope = scope
        self._variable = variable
        self._make: Callable[[Frame], Cell] | None = None
        self._constant: Cell | None = None

    def cell(self) -> Cell:
        if self._constant:
            return self._constant
        scope, variable = self._scope, self._variable
        machine = scope.program.machine
        if self not in machine.statics:
            machine.statics[self] = temporary(Unknown(f"`{variable.name}` is defined by itself"))
            self._make = self._make or initialiser(
                scope, variable, declared_type(scope, variable), variable.value, zeroed=True
            )
            tracing, machine.tracing = machine.tracing, False
            machine.statics[self] = self._make({})
            machine.tracing = tracing
        cell: Cell = machine.statics[self]
        if self.is_const and not variable.pointers:
            self._constant = cell
        return cell


def template_parameter_name(parameter: Node) -> str:
    named = field(parameter, "name") or field(parameter, "declarator")
    return last_name(named or (parameter.named_children[-1] if parameter.named_child_count else None))


def template_bindings(scope: Scope, parameters: list[Node], arguments: Sequence[TemplateArgument | None]) -> Scope:
    """A scope in which the parameters of a template stand for these arguments, or for their defaults."""
    scope = scope.inner()
    for position, parameter in enumerate(parameters):
        argument = arguments[position] if position < len(arguments) else None
        scope.names[template_parameter_name(parameter)] = _binding(scope, parameter, argument)
    return scope


def _binding(scope: Scope, parameter: Node, argument: TemplateArgument | None) -> Meaning:
    if "type_parameter" in parameter.type:
        default = field(parameter, "default_type")
        return argument if isinstance(argument, Type) else scope.type(default) if default else AUTO
    value: Value
    if isinstance(argument, int):
        value = Int(argument, INT64)
    elif argument is None and (default := field(parameter, "default_value")):
        value = scope.constant(default)
    else:
        value = Unknown("a template argument")
    return Constant(scope.type(field(parameter, "type")).convert(value, scope.site(parameter)))
