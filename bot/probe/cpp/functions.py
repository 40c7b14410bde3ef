"""Functions, lambdas, templates of them, and the choice between overloads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from bot.probe.cpp.declarators import (
    bound,
    declared_type,
    template_bindings,
    template_parameter_name,
    with_pointers,
)
from bot.probe.cpp.library import Call, TemplateArgument
from bot.probe.cpp.machine import MAX_CALL_DEPTH, BudgetError
from bot.probe.cpp.program import is_model
from bot.probe.cpp.scope import RESULT, THIS, Execute, Frame, Local, Scope
from bot.probe.cpp.symbols import Symbol, has_specifier
from bot.probe.cpp.types import (
    AUTO,
    NOTHING,
    STRING,
    Array,
    ArrayType,
    Compound,
    IntType,
    OpaqueType,
    PointerType,
    RealType,
    ScalarType,
    Type,
    temporary,
    type_of,
)
from bot.probe.cpp.values import Braces, Cell, Int, Pointer, Real, Unknown, Value
from bot.syntax.declarations import Function, Variable
from bot.syntax.nodes import compact, end_line, field, last_name, line, template_arguments, text

_HELPER_LINES = 10


class Parameter(NamedTuple):
    local: Local
    type: Type
    is_reference: bool
    is_pack: bool


class Routine:
    """One body with its parameters: a function, one instance of a template, or a lambda."""

    def __init__(self, scope: Scope, variables: Sequence[Variable], body: Node) -> None:
        self.scope = scope = scope.inner()
        self._body = body
        self.parameters = []
        for variable in variables:
            type = declared_type(scope, variable)
            if isinstance(type, ArrayType) and not variable.is_reference:
                type = PointerType(type.element)
            local = scope.names[variable.name] = Local(variable.is_const and not variable.pointers)
            self.parameters.append(Parameter(local, type, variable.is_reference, _is_pack(variable)))
        self.is_helper = is_model(scope.file.path) or (
            end_line(body) - line(body) <= _HELPER_LINES
            and 1 <= len(variables) <= 2
            and all(isinstance(found.type, ScalarType) for found in self.parameters)
            and (scope.returns is AUTO or isinstance(scope.returns, ScalarType))
        )

    @cached_property
    def _execute(self) -> Execute:
        return self.scope.statement(self._body)

    def run(self, call: Call, arguments: list[Cell], frame: Frame, prologue: Execute | None = None) -> Value:
        """The result; a `Cell` if the function returns a reference."""
        at = call.at
        machine = at.machine
        for position, (local, type, is_reference, is_pack) in enumerate(self.parameters):
            if is_pack:
                frame[local] = temporary(Braces([argument.value for argument in arguments[position:]]))
            elif is_reference:
                frame[local] = bound(type, arguments[position], at)
            elif type is AUTO:
                frame[local] = temporary(type.convert(arguments[position].value, at))
            else:
                frame[local] = Cell(type.convert(arguments[position].value, at), type)
        calls = machine.calls
        if len(calls) >= MAX_CALL_DEPTH:
            raise BudgetError(f"calls nested more than {MAX_CALL_DEPTH} deep")
        machine.spend(1)
        calls.append(at if self.is_helper else None)
        try:
            if prologue:
                prologue(frame)
            self._execute(frame)
        finally:
            calls.pop()
        return frame.get(RESULT, NOTHING)


def _is_pack(variable: Variable) -> bool:
    return variable.node.type == "variadic_parameter_declaration"


class Overload:
    """A declared function, with the definition that the linker would pick."""

    def __init__(self, scope: Scope, symbol: Symbol, function: Function) -> None:
        self.scope = scope
        self.symbol = symbol
        self.declaration = function
        self.variables = function.parameters
        is_variadic = any(map(_is_pack, self.variables)) or "..." in text(field(function.declarator, "parameters"))
        self.fewest = sum(variable.value is None and not _is_pack(variable) for variable in self.variables)
        self.most = 1 << 16 if is_variadic else len(self.variables)
        self.template = function.template_parameters
        self._routines: dict[object, Routine] = {}

    @property
    def signature(self) -> list[str]:
        return _signature(self.declaration)

    @cached_property
    def is_virtual(self) -> bool:
        return has_specifier(self.declaration.node, "virtual")

    @cached_property
    def is_defaulted(self) -> bool:
        return any(child.type == "default_method_clause" for child in self.declaration.node.children)

    @cached_property
    def definition(self) -> Function | None:
        if self.declaration.body:
            return self.declaration
        owner, alike = self.scope.owner, None
        for symbol in self.scope.program.definitions(self.symbol, owner.name if owner else None):
            found = symbol.function
            if found and found.body and len(found.parameters) == len(self.variables):
                if _signature(found) == self.signature and found.namespace == self.symbol.namespace:
                    return found
                if alike is None or _signature(found) == self.signature != _signature(alike):
                    alike = found
        return alike

    @cached_property
    def parameter_types(self) -> list[Type]:
        scope = template_bindings(self.scope, self.template, ())
        return [declared_type(scope, variable) for variable in self.variables]

    def invoke(self, call: Call, arguments: list[Cell], this: Value = None) -> Value:
        routine = self.routine(call, arguments)
        if routine is None:
            if this is not None:
                call.at.assume(f"`{self.symbol.name}` has no definition in the repository")
            return call.give_up(arguments)
        return routine.run(call, self.completed(arguments), {THIS: this})

    def completed(self, arguments: list[Cell]) -> list[Cell]:
        """The arguments, followed by the defaults of those that were left out."""
        if len(arguments) >= len(self.variables):
            return arguments
        missing = self.variables[len(arguments) :]
        return arguments + [temporary(self.scope.constant(variable.value)) for variable in missing if variable.value]

    def routine(self, call: Call, arguments: list[Cell]) -> Routine | None:
        key = self.deduced(call, arguments) if self.template else ()
        routine = self._routines.get(key)
        if routine is None and (definition := self.definition) and definition.body:
            call.at.machine.spend(20)
            scope = replace(self.scope, file=definition.file)
            if self.template:
                scope = template_bindings(scope, definition.template_parameters, key)
            routine = Routine(_returning(scope, definition), definition.parameters, definition.body)
            self._routines[key] = routine
        return routine

    def deduced(self, call: Call, arguments: list[Cell]) -> tuple[TemplateArgument | None, ...]:
        deduced: list[TemplateArgument | None] = [*call.template]
        for patterns in self._patterns[len(deduced) :]:
            found = (read(arguments[position]) for position, read in patterns if position < len(arguments))
            deduced.append(next((argument for argument in found if argument not in (None, AUTO)), None))
        return tuple(deduced)

    @cached_property
    def _patterns(self) -> list[list[tuple[int, Callable[[Cell], TemplateArgument | None]]]]:
        """For each template parameter, the arguments that reveal it and how."""
        return [
            [(position, read) for position, variable in enumerate(self.variables) if (read := _reader(name, variable))]
            for name in map(template_parameter_name, self.template)
        ]

    def fit(self, arguments: list[Cell]) -> int:
        pairs = zip(self.parameter_types, arguments, strict=False)
        return 2 * sum(_fit(type, argument.value) for type, argument in pairs) + (not self.template)


def _signature(function: Function) -> list[str]:
    return [variable.type.rpartition("::")[2] + "*" * variable.pointers for variable in function.parameters]


def _returning(scope: Scope, function: Function) -> Scope:
    trailing = [child for child in function.declarator.named_children if child.type == "trailing_return_type"]
    head = (function.node.text or b"")[: function.declarator.start_byte - function.node.start_byte].rstrip()
    if trailing:
        type, is_reference = scope.type(trailing[0].named_children[0]), text(trailing[0]).endswith("&")
    else:
        pointers = len(function.return_type) - len(function.return_type.rstrip("*"))
        type, is_reference = with_pointers(scope.type(field(function.node, "type")), pointers), head.endswith(b"&")
    return replace(scope, function=function.name, returns=type, returns_reference=is_reference)


def _reader(name: str, variable: Variable) -> Callable[[Cell], TemplateArgument | None] | None:
    if _is_pack(variable):
        return None
    if any(text(extent) == name for extent in variable.extents):
        return lambda cell: cell.value.type.length if type(cell.value) is Array else None
    if variable.type == name and not variable.pointers and not variable.extents:
        return lambda cell: cell.type if isinstance(cell.value, Unknown) else type_of(cell.value)
    written = field(variable.node, "type")
    inner = [compact(argument) for argument in template_arguments(written)] if written else []
    return _element_type if variable.type == name or inner[:1] == [name] else None


def _element_type(cell: Cell) -> Type | None:
    value = cell.value
    if type(value) is Pointer:
        return value.cells[0].type if value.cells else None
    if type(value) is Braces:
        return type_of(value.items[0]) if value.items else None
    return getattr(type_of(value), "element", None)


def _fit(type: Type, value: Value) -> int:
    """How well a value suits a parameter, from 4 for its own type down to -20 for no conversion at all."""
    actual = type_of(value)
    if type is AUTO or isinstance(value, Unknown):
        return 4 if type is AUTO else 2
    if actual is type or actual.name == type.name:
        return 4
    if isinstance(value, Int | Real):
        if not isinstance(type, ScalarType):
            return 0 if isinstance(type, OpaqueType) else -20
        is_promotion = isinstance(actual, IntType) and actual.bits <= 32 and type.name == "int32_t"
        return 3 if is_promotion else 1 + (isinstance(type, RealType) == isinstance(value, Real))
    if isinstance(type, ScalarType):
        return -20
    if isinstance(type, PointerType):
        pointed = _element_type(temporary(value)) or actual
        return 4 if type.target.name == pointed.name or isinstance(value, str) else 2
    if isinstance(value, Pointer) or (type is STRING and not isinstance(value, Braces)):
        return -20
    return 1


class Overloads(Compound):
    """The functions of one name. It is also the value of that name, as a function pointer."""

    def __init__(self, candidates: Sequence[Overload]) -> None:
        self._specialised = [found for found in candidates if _specialised_for(found)]
        general = [found for found in candidates if found not in self._specialised]
        # A prototype and its definition are one function. The prototype holds the defaults, and finds the other.
        general.sort(key=lambda found: found.fewest - len(found.variables))
        distinct: dict[object, Overload] = {}
        for found in general:
            distinct.setdefault((*found.signature, *map(compact, found.template)), found)
        self.candidates = list(distinct.values())
        self.is_virtual = any(found.is_virtual for found in candidates)
        heads = (text(found.declaration.node.parent).partition("{")[0] for found in general if found.template)
        self._is_constrained = len(general) > 1 and any("enable_if" in head for head in heads)

    def choose(self, call: Call, arguments: list[Cell]) -> Overload | None:
        count = len(arguments)
        viable = [found for found in self.candidates if found.fewest <= count <= found.most]
        if call.template and len(viable) > 1:
            viable = [found for found in viable if len(found.template) >= len(call.template)] or viable
        if self._is_constrained:
            call.at.assume(f"`enable_if` chooses between the overloads of `{call.name}`")
        if not viable:
            return None
        chosen = viable[0] if len(viable) == 1 else max(viable, key=lambda found: found.fit(arguments))
        if self._specialised and chosen.template:
            wanted = chosen.deduced(call, arguments)
            return next((found for found in self._specialised if _specialises(found, wanted)), chosen)
        return chosen

    def invoke(self, call: Call, arguments: list[Cell], this: Value = None) -> Value:
        chosen = self.choose(call, arguments)
        if chosen is None:
            call.at.assume(f"no `{call.name}` takes {len(arguments)} arguments")
            return call.give_up(arguments)
        return chosen.invoke(call, arguments, this)


def _specialised_for(overload: Overload) -> list[Node]:
    name = field(overload.declaration.declarator, "declarator")
    return template_arguments(name) if name and last_name(name) == overload.symbol.name else []


def _specialises(overload: Overload, wanted: tuple[TemplateArgument | None, ...]) -> bool:
    return tuple(template_argument(overload.scope, node) for node in _specialised_for(overload)) == wanted


def template_argument(scope: Scope, node: Node) -> TemplateArgument:
    """The grammar reads every plain name between angle brackets as a type, even that of a constant."""
    if node.type == "type_descriptor":
        name = field(node, "type")
        is_name = name is not None and name.type in ("type_identifier", "qualified_identifier")
        meaning = scope.meaning(name) if name and is_name else None
        if name is None or meaning is None or isinstance(meaning, Type):
            return scope.type(node)
        node = name
    value = scope.constant(node)
    return value.number if type(value) is Int else Unknown("a template argument")


class Closure(Compound):
    """A lambda with what it captured."""

    def __init__(self, routine: Routine, outer: Frame, copies: Frame) -> None:
        self._routine = routine
        self._outer = outer
        self._copies = copies

    def invoke(self, call: Call, arguments: list[Cell]) -> Value:
        if len(arguments) < len(self._routine.parameters):
            call.at.assume("a lambda with default arguments")
            return call.give_up(arguments)
        frame = self._outer | self._copies
        frame.pop(RESULT, None)
        return self._routine.run(call, arguments, frame)
