"""Types, and how each makes its values: by default, by conversion and from constructor arguments."""

import math
import struct
from collections.abc import Iterator, Sequence
from typing import Literal

from bot.probe.cpp.machine import Site, Wrap
from bot.probe.cpp.values import NULL, Braces, Cell, Int, Pointer, Real, Unknown, Unset, Value
from bot.syntax.integers import INTEGER_TYPES, IntegerType


class Type:
    """On its own, this is `auto`: it takes a copy of any value."""

    name = "auto"

    def default(self, at: Site, unset: str | None = None) -> Value:
        """The value without an initialiser: zero, or with `unset` the garbage in the variable of that name."""
        return Unknown(f"the value of a `{self.name}`")

    def convert(self, value: Value, at: Site) -> Value:
        return value.copy(at) if isinstance(value, Compound) else value

    def construct(self, arguments: list[Cell], at: Site) -> Value:
        if not arguments:
            return self.default(at)
        if len(arguments) == 1:
            return self.convert(arguments[0].value, at)
        return self.convert(Braces([argument.value for argument in arguments]), at)

    def layout(self) -> tuple[int, int] | None:
        """Size and alignment in bytes, where known."""
        return None


AUTO = Type()


class Compound:
    """A value with parts or methods: an object, a container, or something that a library models."""

    type: Type = AUTO

    def copy(self, at: Site) -> Value:
        """Handles are shared, which is the default; values override this."""
        return self

    def member(self, name: str, at: Site) -> Cell | None:
        return None

    def elements(self) -> Sequence[Cell] | None:
        """What a range-based loop or a structured binding goes through."""
        return None

    def seen_as(self, target: Type, at: Site) -> Value:
        """The result of casting this to a pointer to `target`."""
        return self

    def escape(self, receiver: str, at: Site) -> None:
        """Code that is not modelled got hold of this value."""


class ScalarType(Type):
    bits: int

    def default(self, at: Site, unset: str | None = None) -> Value:
        return Unset(unset, at) if unset else self.convert(Int(0, INT), at)

    def layout(self) -> tuple[int, int]:
        return self.bits // 8, self.bits // 8

    def _convert_other(self, value: Value, at: Site) -> Value:
        if isinstance(value, Unknown):
            return value
        if type(value) is Braces:
            return self.convert(value.items[0], at) if value.items else self.default(at)
        return Unknown(f"a conversion to `{self.name}`")


class IntType(ScalarType):
    def __init__(self, name: str, bits: int, signed: bool) -> None:
        self.name = name
        self.bits = bits
        self.signed = signed
        self.lowest = -(1 << bits - 1) if signed else 0
        self.highest = (1 << bits - signed) - 1

    def wrapped(self, number: int) -> int:
        return (number - self.lowest) % (1 << self.bits) + self.lowest

    def convert(self, value: Value, at: Site) -> Value:
        if type(value) is Int:
            if value.type is self:
                return value
            if self.lowest <= value.number <= self.highest:
                return Int(value.number, self, value.history)
            # A change of sign alone is how C++ code ordinarily spells -1 and negative offsets.
            if value.type.bits > self.bits and not _looks_negative(value):
                return self.overflowed(value, "narrowed", at)
            if at.machine.exact and value.number > value.type.highest:
                return Int(value.number, self, value.history)
            return Int(self.wrapped(value.number), self, value.history)
        if type(value) is Real:
            if math.isfinite(value.number) and self.lowest <= int(value.number) <= self.highest:
                return Int(int(value.number), self)
            return Unknown(f"a floating-point value outside `{self.name}`")
        return self._convert_other(value, at)

    def overflowed(self, exact: Int, kind: Literal["signed", "unsigned", "narrowed"], at: Site) -> Int:
        """What is kept of a number that does not fit; the machine takes note."""
        machine, place, kept = at.machine, at.blamed(), self.wrapped(exact.number)
        if machine.exact and place != machine.still_wrapping and exact.number.bit_length() < 256:
            return Int(exact.number, self, exact.history)
        if place not in machine.wraps:
            machine.wraps[place] = Wrap(kind, place, exact.number, kept, self.name, exact.history)
        return Int(kept, self, exact.history)


def _looks_negative(value: Int) -> bool:
    return value.number < 0 or (not value.type.signed and 0 <= value.type.highest - value.number < 1 << 32)


class BoolType(IntType):
    def __init__(self) -> None:
        super().__init__("bool", 8, signed=False)
        self.highest = 1

    def convert(self, value: Value, at: Site) -> Value:
        if type(value) is Int or type(value) is Real:
            return TRUE if value.number else FALSE
        if type(value) is Pointer:
            return FALSE if value.cells is None else TRUE
        if isinstance(value, Compound | str):
            return TRUE
        return self._convert_other(value, at)


class RealType(ScalarType):
    def __init__(self, name: str, bits: int) -> None:
        self.name = name
        self.bits = bits

    def rounded(self, number: float) -> Real:
        if self.bits == 32:
            # The native format rounds as a C cast does, to infinity if need be.
            number = struct.unpack("f", struct.pack("f", number))[0]
        return Real(number, self)

    def convert(self, value: Value, at: Site) -> Value:
        if type(value) is Int or type(value) is Real:
            return self.rounded(float(value.number))
        return self._convert_other(value, at)


class PointerType(Type):
    def __init__(self, target: Type) -> None:
        self.target = target
        self.name = f"{target.name}*"

    def default(self, at: Site, unset: str | None = None) -> Value:
        return Unset(unset, at) if unset else NULL

    def convert(self, value: Value, at: Site) -> Value:
        if isinstance(value, Compound):
            value = value.seen_as(self.target, at)
        if type(value) is Pointer and value.cells and isinstance(self.target, ScalarType):
            stored = value.cells[0].type
            if isinstance(stored, ScalarType) and not _same_representation(stored, self.target):
                return Reinterpreted(value)
        elif type(value) is Braces:
            return self.convert(value.items[0], at) if value.items else NULL
        elif type(value) is Int:
            return Unknown("an address") if value.number else NULL
        return value

    def layout(self) -> tuple[int, int]:
        return 8, 8


def _same_representation(first: ScalarType, second: ScalarType) -> bool:
    return first.bits == second.bits and isinstance(first, RealType) == isinstance(second, RealType)


class Reinterpreted(Compound):
    """A pointer to numbers, cast to numbers of another size. It is not null, but only casting it back can read it."""

    def __init__(self, original: Pointer) -> None:
        self.original = original

    def seen_as(self, target: Type, at: Site) -> Value:
        return self.original


class Array(Compound):
    """A C array. Its elements are made when first used, because tiling structs hold large ones."""

    type: "ArrayType"

    def __init__(self, type: "ArrayType", first: list[Cell], at: Site, unset: str | None = None) -> None:
        self.type = type
        self.made = first
        self._at = at
        self.unset = unset

    def elements(self) -> list[Cell]:
        element, missing = self.type.element, (self.type.length or 0) - len(self.made)
        if missing > 0:
            self._at.machine.allocate(missing)
            if isinstance(element, ScalarType):
                blank = element.default(self._at, self.unset)
                self.made += [Cell(blank, element) for _ in range(missing)]
            else:
                self.made += [Cell(element.default(self._at, self.unset), element) for _ in range(missing)]
        return self.made

    def copy(self, at: Site) -> Value:
        """As with `auto p = array`, the array decays; only its own type copies the elements."""
        return Pointer(self.elements())

    def seen_as(self, target: Type, at: Site) -> Value:
        return Pointer(self.elements())


class ArrayType(Type):
    def __init__(self, element: Type, length: int | None) -> None:
        self.element = element
        self.length = length
        self.name = f"{element.name}[]"

    def default(self, at: Site, unset: str | None = None) -> Value:
        return Array(self, [], at, unset)

    def convert(self, value: Value, at: Site) -> Value:
        if type(value) is Array:
            return Array(value.type, cells_of(self.element, [cell.value for cell in value.made], at), at, value.unset)
        if type(value) is not Braces:
            return value
        whole = self if self.length is not None else ArrayType(self.element, len(value.items))
        return Array(whole, cells_of(self.element, value.items, at), at)

    def layout(self) -> tuple[int, int] | None:
        element = self.element.layout()
        return (element[0] * self.length, element[1]) if element and self.length is not None else None


class StringType(Type):
    name = "string"

    def default(self, at: Site, unset: str | None = None) -> Value:
        return ""

    def convert(self, value: Value, at: Site) -> Value:
        if type(value) is Braces and len(value.items) < 2:
            return self.convert(value.items[0], at) if value.items else ""
        return value if isinstance(value, str | Unknown) else Unknown("a string")

    def layout(self) -> tuple[int, int]:
        return 32, 8


class OpaqueType(Type):
    """A type that neither the code nor a library defines."""

    def __init__(self, name: str) -> None:
        self.name = name

    def convert(self, value: Value, at: Site) -> Value:
        return value if isinstance(value, Unknown) else self.construct([Cell(value, AUTO)], at)

    def construct(self, arguments: list[Cell], at: Site) -> Value:
        for part in compounds_in([argument.value for argument in arguments]):
            part.escape(self.name, at)
        return self.default(at)

    def default(self, at: Site, unset: str | None = None) -> Value:
        return Unknown(f"`{self.name}` is not modelled")


def compounds_in(values: list[Value]) -> Iterator[Compound]:
    for value in values:
        if type(value) is Braces:
            yield from compounds_in(value.items)
        elif isinstance(value, Compound):
            yield value


def cells_of(element: Type, values: Sequence[Value], at: Site) -> list[Cell]:
    at.machine.allocate(len(values))
    return [Cell(element.convert(value, at), element) for value in values]


def type_of(value: Value) -> Type:
    if type(value) is str:
        return STRING
    return getattr(value, "type", AUTO)


def temporary(value: Value) -> Cell:
    return Cell(value, getattr(value, "type", AUTO))


def pointer_to(value: Value) -> Pointer:
    return Pointer([temporary(value)])


def truth(holds: object) -> Int:
    return TRUE if holds else FALSE


BOOL = BoolType()
INT8, INT16, INT, INT64 = (IntType(f"int{bits}_t", bits, signed=True) for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (IntType(f"uint{bits}_t", bits, signed=False) for bits in (8, 16, 32, 64))
# Plain `char` is signed on x86-64 hosts.
CHAR = IntType("char", 8, signed=True)
FLOAT, DOUBLE = RealType("float", 32), RealType("double", 64)
STRING = StringType()
VOID = OpaqueType("void")
TRUE, FALSE = Int(1, BOOL), Int(0, BOOL)
NOTHING = Unknown("a function returned no value")

_SIZED = {(type.bits, type.signed): type for type in (INT8, INT16, INT, INT64, UINT8, UINT16, UINT32, UINT64)}


def sized(kind: IntegerType) -> IntType:
    return _SIZED[kind]


BUILT_IN: dict[str, Type] = {
    **{name: sized(kind) for name, kind in INTEGER_TYPES.items()},
    **{type.name: type for type in (BOOL, CHAR, FLOAT, DOUBLE, VOID, AUTO)},
    "long double": DOUBLE,
    **dict.fromkeys(("__int128", "__int128_t"), IntType("__int128_t", 128, signed=True)),
    **dict.fromkeys(("unsigned __int128", "__uint128_t"), IntType("__uint128_t", 128, signed=False)),
}
