"""How Python supplies what the code under review does not define: functions, types, constants and methods."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import AUTO, Compound, Type, compounds_in, temporary
from bot.probe.cpp.values import Braces, Cell, Int, Pointer, Unknown, Value

if TYPE_CHECKING:
    from bot.probe.cpp.scope import Scope

Model = TypeVar("Model", bound=Callable[..., Value])
TemplateArgument = Type | int | Unknown
TypeMaker = Callable[[Sequence[TemplateArgument]], Any]
"""Gives a `Type` or, for a variable template, a `Constant`."""

# Models are written for well-typed, known arguments. Anything else fails in one of these ways.
MISFITS = (AttributeError, TypeError, ValueError, LookupError, ArithmeticError)


class Call:
    """One call site. A model receives it, followed by the values of the arguments."""

    __slots__ = ("arguments", "at", "name", "read_only", "scope", "template")

    def __init__(self, name: str, at: Site, scope: "Scope", template: Sequence[TemplateArgument] = ()) -> None:
        self.name = name
        self.at = at
        self.scope = scope
        self.template = template
        self.arguments: list[Cell] = []
        """The arguments as references, for out-parameters. Valid until the model calls back into the code."""
        self.read_only: Container[int] = ()

    @property
    def template_type(self) -> Type:
        return type_argument(self.template)

    def write(self, position: int, value: Value) -> None:
        self.arguments[position].store(value, self.at)

    def run(self, model: Callable[..., Value], arguments: list[Cell], *receiver: Value) -> Value:
        self.arguments = arguments
        try:
            return model(*receiver, self, *[argument.value for argument in arguments])
        except MISFITS:
            if receiver and isinstance(receiver[0], Native):
                receiver[0].refused(self)
            unknown = next((cell.value for cell in arguments if isinstance(cell.value, Unknown)), None)
            return self.give_up(arguments, unknown)

    def give_up(self, arguments: list[Cell], cause: Unknown | None = None) -> Unknown:
        """The effect of a call that is not modelled: it may have written to anything that it could reach."""
        result = cause or Unknown(f"`{self.name}` is not modelled")
        for part in compounds_in([argument.value for argument in arguments]):
            part.escape(self.name, self.at)
        for position, argument in enumerate(arguments):
            value = argument.value
            if type(value) is Pointer:
                self.at.machine.spend(len(value.rest()) // 16)
                for cell in value.rest():
                    cell.value = result
            elif position not in self.read_only and not (isinstance(value, Native) and value.shared):
                argument.value = result
        return result

    def back(self, function: Value, *values: Value) -> Value:
        """Calls a lambda or a function that the code handed to a model."""
        result = function.invoke(self, [temporary(value) for value in values])
        return result.value if type(result) is Cell else result


def method(*names: str) -> Callable[[Model], Model]:
    """Marks a method of a `Native` as the model of the C++ methods with these names."""

    def mark(model: Model) -> Model:
        model.__dict__["cpp_names"] = names
        return model

    return mark


class Native(Compound):
    """An object of a library class."""

    methods: ClassVar[dict[str, Callable[..., Value]]] = {}
    shared: ClassVar[bool] = True
    """A handle serves as its own pointer, and an unknown call cannot replace it."""

    def __init_subclass__(cls) -> None:
        marked = {name: model for model in vars(cls).values() for name in getattr(model, "cpp_names", ())}
        cls.methods = cls.methods | marked

    def refused(self, call: Call) -> None:
        """A method could not use its arguments, so whatever it should have changed is out of date."""

    def call_other(self, call: Call, arguments: list[Cell]) -> Value:
        """A method without a model."""
        return call.give_up(arguments)


class NativeType(Type):
    """A library class whose constructor is `make(at, *values)`. Braces are taken as its arguments."""

    def __init__(self, name: str, instances: type, make: Callable[..., Value]) -> None:
        self.name = name
        self._instances = instances
        self._make = make

    def default(self, at: Site, unset: str | None = None) -> Value:
        return self._made(at, [])

    def convert(self, value: Value, at: Site) -> Value:
        items = value.items if type(value) is Braces else None
        if items is not None and len(items) == 1 and isinstance(items[0], self._instances):
            value = items[0]
        if isinstance(value, self._instances | Unknown):
            return super().convert(value, at)
        return self._made(at, [value] if items is None else items)

    def _made(self, at: Site, values: list[Value]) -> Value:
        try:
            return self._make(at, *values)
        except MISFITS:
            return Unknown(f"this way to make a `{self.name}` is not modelled")


class Traits(Type):
    """A class with only static members, such as `numeric_limits<T>`. Each is a model or a `Constant`."""

    def __init__(self, name: str, members: dict[str, object]) -> None:
        self.name = name
        self.members = members


@dataclass
class Library:
    """Names are unqualified, because code reaches the same function through several namespaces.

    A name listed as `Class::name` is found only that way, and wins over a definition in the repository.
    """

    functions: dict[str, Callable[..., Value]] = field(default_factory=dict)
    types: dict[str, TypeMaker] = field(default_factory=dict)
    constants: dict[str, Value] = field(default_factory=dict)
    plain_methods: dict[tuple[type, str], Callable[..., Value]] = field(default_factory=dict)
    """Methods of strings and smart pointers, which are plain `str` and `Pointer` values."""
    headers: dict[str, str] = field(default_factory=dict)
    """Models that are easier to write in C++, by file name. Every file sees them."""
    preferred: frozenset[str] = frozenset()
    """Names whose model is used even where the repository defines them."""
    ignored: list[Callable[[str], Any]] = field(default_factory=list)
    """Tests for the names of calls that have no effect, such as logging. Their arguments are not evaluated."""

    def function(self, *names: str) -> Callable[[Model], Model]:
        def add(model: Model) -> Model:
            self.functions.update(dict.fromkeys(names, model))
            return model

        return add

    def add_type(self, type: Type, *names: str) -> None:
        self.types.update(dict.fromkeys(names or (type.name,), lambda _: type))

    def __or__(self, other: "Library") -> "Library":
        return Library(
            self.functions | other.functions,
            self.types | other.types,
            self.constants | other.constants,
            self.plain_methods | other.plain_methods,
            self.headers | other.headers,
            self.preferred | other.preferred,
            self.ignored + other.ignored,
        )


def type_argument(arguments: Sequence[TemplateArgument], position: int = 0) -> Type:
    given = arguments[position] if position < len(arguments) else AUTO
    return given if isinstance(given, Type) else AUTO


def numbers(values: Sequence[Value]) -> list[int]:
    """Known integers as Python's; anything else is a misfit."""
    if any(type(value) is not Int for value in values):
        raise TypeError("not all integers")
    return [value.number for value in values]


def items_of(value: Value) -> list[Value]:
    """The values in braces, an array or a container."""
    if type(value) is Braces:
        return value.items
    return [cell.value for cell in value.elements()]
