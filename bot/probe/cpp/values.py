"""What expressions evaluate to. Strings are plain `str`; every other kind of value has a class here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from bot.probe.cpp.machine import Place, Site, Step

if TYPE_CHECKING:
    from bot.probe.cpp.types import IntType, RealType, Type

# The type of the code under review is known only as it runs, so values are told apart by `type(value)`.
Value: TypeAlias = Any


class Int:
    """An integer, bool, character or enumerator. Never changed once made."""

    __slots__ = ("history", "number", "type")

    def __init__(self, number: int, type: "IntType", history: Step | None = None) -> None:
        self.number = number
        self.type = type
        self.history = history


class Real:
    __slots__ = ("number", "type")

    def __init__(self, number: float, type: "RealType") -> None:
        self.number = number
        self.type = type


class Unknown:
    """A value that the model cannot give. Whatever is computed from it is unknown too."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def derived(self) -> "Unknown":
        """The result of an operator on this value."""
        return self


class Unset(Unknown):
    """The content of a variable that was never given one."""

    def __init__(self, name: str, declared: Site, copied: Site | None = None) -> None:
        super().__init__(f"`{name}` is uninitialised")
        self.name = name
        self.declared = declared
        self.copied = copied


class Cell:
    """A variable, member or element: what a reference binds to."""

    __slots__ = ("type", "value")

    def __init__(self, value: Value, type: "Type") -> None:
        self.value = value
        self.type = type

    def store(self, value: Value, at: Site, name: str = "") -> None:
        value = self.type.convert(value, at)
        self.value = traced(value, name, at) if at.machine.tracing or type(value) is Unset else value


class Pointer:
    """A pointer or an iterator. The null pointer has no cells."""

    __slots__ = ("cells", "index")

    def __init__(self, cells: Sequence[Cell] | None, index: int = 0) -> None:
        self.cells = cells
        self.index = index

    def target(self, at: Site, offset: int = 0) -> Cell:
        if self.cells is None:
            raise at.unsupported("a null pointer is used")
        index = self.index + offset
        if not 0 <= index < len(self.cells):
            raise at.unsupported("an element out of range is used")
        return self.cells[index]

    def rest(self) -> Sequence[Cell]:
        return (self.cells or ())[self.index :]


NULL = Pointer(None)


class Braces:
    """`{a, b}`, before the type that it initialises is known. `names` are those of designated initialisers."""

    __slots__ = ("items", "names")

    def __init__(self, items: list[Value], names: Sequence[str] = ()) -> None:
        self.items = items
        self.names = names


def traced(value: Value, name: str, at: Site) -> Value:
    """The value as it is stored under `name`, remembering that it passed through here."""
    if type(value) is Unset:
        return Unset(value.name, value.declared, at)
    if type(value) is not Int or not name or not at.machine.tracing:
        return value
    place: Place = at.blamed()
    return Int(value.number, value.type, Step(place, name, value.number, value.history))
