"""The operator definition in `op_host/*_def.cpp`: a class whose constructor calls `Input`, `Output` and `Attr`."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tree_sitter import Node

from bot.operators.dtypes import dtype_named
from bot.operators.initialisers import elements, value_of
from bot.operators.operator import Operator, operator_fact
from bot.operators.signature import Attribute, Parameter, Ports, Presence, Signature
from bot.syntax.codebase import Codebase
from bot.syntax.declarations import Function
from bot.syntax.nodes import ancestor, arguments, callee, last_name, line, receiver, string_value, text
from bot.syntax.scopes import local_variable

_ATTRIBUTE_TYPES = ("Int", "Float", "Bool", "String", "ListInt", "ListFloat", "ListBool", "ListListInt")
_PRESENCES: dict[str, Presence] = {"OPTIONAL": "optional", "DYNAMIC": "dynamic"}
_THE_OPERATOR = "this"

# Parameters by the method that declares them and their name: ("Input", "x").
Declared = dict[tuple[str, str], Parameter]


class _Chain(NamedTuple):
    """The calls after `Input("x")`, by name."""

    calls: dict[str, Node]

    def argument(self, *methods: str) -> Node | None:
        given = (arguments(self.calls[method]) for method in methods if method in self.calls)
        return next((values[0] for values in given if values), None)


@operator_fact
def definitions(operator: Operator) -> list[Signature]:
    """Nearly always one, and none for an operator whose definition a macro or a base class spells out."""
    return [
        _Reader(operator.code, function).signature()
        for path in operator.files("definition")
        for function in operator.code.cpp(path).functions
        if function.name == function.owner and _is_spelt_out(function)
    ]


def definition_of(operator: Operator, op_type: str | None = None) -> Signature | None:
    """The definition of `op_type`, or else the operator's only one."""
    found = [definition for definition in definitions(operator) if op_type in (None, definition.op_type)]
    return found[0] if len(found) == 1 else None


def _is_spelt_out(constructor: Function) -> bool:
    """Not where a loop or a helper supplies the names."""
    file = constructor.file
    is_declared = file.calls("Input", "Output", within=constructor.node)
    return bool(is_declared) and all(map(_name, file.calls("Input", "Output", "Attr")))


class _Reader:
    def __init__(self, code: Codebase, constructor: Function) -> None:
        self._code = code
        self._constructor = constructor
        self._file = constructor.file

    def signature(self) -> Signature:
        general = self._declared(self._constructor, _THE_OPERATOR)
        chips = self._chips(general)
        # Some definitions declare their parameters for each chip and never in general.
        ports = _ports(general) if general else next(iter(chips.values()), Ports())
        attributes = map(self._attribute, self._file.calls("Attr", within=self._constructor.node))
        return Signature(
            op_type=self._constructor.name,
            path=self._file.path,
            line=line(self._constructor.node),
            inputs=ports.inputs,
            outputs=ports.outputs,
            attributes=tuple(attributes),
            chips=chips,
        )

    def _chips(self, general: Declared) -> dict[str, Ports]:
        chips = {}
        for call in self._file.calls("AddConfig"):
            given = arguments(call)
            chip = value_of(self._code, self._file.path, given[0]) if given else None
            if isinstance(chip, str):
                chips[chip] = _ports(general | (self._configured(given[1]) if given[1:] else {}))
        return chips

    def _configured(self, config: Node) -> Declared:
        """What an `OpAICoreConfig` declares by the time it is passed on."""
        variable = local_variable(config) if config.type == "identifier" else None
        builder = callee(variable.value if variable else config)
        declared: Declared = {}
        for function in self._file.functions:
            if function.name == builder:
                declared |= self._declared(function, None)
        if variable and (around := self._file.function_at(config)):
            declared |= self._declared(around, variable.name, before=config)
        return declared

    def _declared(self, function: Function, owner: str | None, before: Node | None = None) -> Declared:
        declared: Declared = {}
        for call in self._file.calls("Input", "Output", within=function.node):
            is_wanted = owner in (None, text(receiver(call)) or _THE_OPERATOR)
            if is_wanted and not (before and call.start_byte > before.start_byte):
                declared[callee(call), _name(call)] = self._parameter(call, declared)
        return declared

    def _parameter(self, call: Node, earlier: Declared) -> Parameter:
        chain = _chain(call)
        dtypes = chain.argument("DataType", "DataTypeList")
        parameter = Parameter(
            name=_name(call),
            line=_line_of(call),
            presence=_PRESENCES.get(last_name(chain.argument("ParamType")), "required"),
            dtypes=self._names(dtypes, dtype_named),
            dtypes_line=line(dtypes) if dtypes else _line_of(call),
            formats=self._names(chain.argument("Format"), _format_named),
            positional="DataType" in chain.calls,
            value_dependent="ValueDepend" in chain.calls,
        )
        followed = earlier.get(("Input", _name(chain.calls["Follow"]))) if "Follow" in chain.calls else None
        if followed and not dtypes and len(arguments(chain.calls["Follow"])) == 1:
            return replace(parameter, dtypes=followed.dtypes, formats=followed.formats, positional=followed.positional)
        return parameter

    def _names(self, listed: Node | None, meaning: Callable[[str], str | None]) -> tuple[str, ...] | None:
        items = elements(self._code, self._file.path, listed) if listed else None
        names = [meaning(last_name(item)) for item in items or ()]
        return tuple(filter(None, names)) if names and all(names) else None

    def _attribute(self, call: Node) -> Attribute:
        chain = _chain(call)
        kind = next((kind for kind in _ATTRIBUTE_TYPES if kind in chain.calls), "")
        default = chain.argument(kind)
        return Attribute(
            name=_name(call),
            line=_line_of(call),
            type=kind,
            # The SDK takes an attribute as required until told otherwise, even if it has a default.
            required=last_name(chain.argument("AttrType")) != "OPTIONAL",
            required_implicitly="AttrType" not in chain.calls,
            default=value_of(self._code, self._file.path, default) if default else None,
            default_text=text(default),
        )


def _chain(first: Node) -> _Chain:
    calls, call = {}, first
    while (outer := ancestor(call, "call_expression")) and receiver(outer) == call:
        calls[callee(outer)] = call = outer
    return _Chain(calls)


def _name(call: Node) -> str:
    return next((string_value(argument) or "" for argument in arguments(call)), "")


def _line_of(call: Node) -> int:
    return line(arguments(call)[0])


def _format_named(word: str) -> str | None:
    return word.removeprefix("FORMAT_") if word.startswith("FORMAT_") else None


def _ports(declared: Declared) -> Ports:
    return Ports(
        inputs=tuple(parameter for (method, _), parameter in declared.items() if method == "Input"),
        outputs=tuple(parameter for (method, _), parameter in declared.items() if method == "Output"),
    )
