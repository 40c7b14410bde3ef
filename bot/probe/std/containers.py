"""Vectors, arrays, tuples, sets and maps. Their iterators are pointers into their cells."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from bot.probe.cpp.library import (
    MISFITS,
    Call,
    Library,
    Native,
    TemplateArgument,
    items_of,
    method,
    type_argument,
)
from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import AUTO, NOTHING, UINT64, Array, Type, cells_of, temporary, truth, type_of
from bot.probe.cpp.values import Braces, Cell, Int, Pointer, Real, Unknown, Value

CONTAINERS = Library()


def sort_key(value: Value) -> Any:
    """The value as Python compares it. One that is unknown is a misfit."""
    if isinstance(value, Int | Real):
        return value.number
    return value if type(value) is str else tuple(map(sort_key, items_of(value)))


def between(first: Value, last: Value, at: Site) -> list[Value]:
    first, last = (end.copy(at) if type(end) is Array else end for end in (first, last))
    if first.cells is not last.cells:
        raise ValueError("not a range")
    return [cell.value for cell in (first.cells or ())[first.index : last.index]]


class Container(Native):
    shared = False

    def __init__(self, type: Type, cells: list[Cell]) -> None:
        self.type = type
        self.cells = cells
        self._reversed: list[Cell] = []

    def elements(self) -> list[Cell]:
        return self.cells

    def copy(self, at: Site) -> Value:
        at.machine.allocate(len(self.cells))
        return type(self)(self.type, [Cell(cell.type.convert(cell.value, at), cell.type) for cell in self.cells])

    def call_other(self, call: Call, arguments: list[Cell]) -> Value:
        call.at.assume(f"`{call.name}` is not modelled")
        return super().call_other(call, arguments)

    def refused(self, call: Call) -> None:
        if call.name not in ("count", "find", "at", "operator[]", "operator=="):
            call.at.assume(f"`{call.name}` is given an unknown value")

    @method("size")
    def size(self, call: Call) -> Int:
        return Int(len(self.cells), UINT64)

    @method("empty")
    def empty(self, call: Call) -> Int:
        return truth(not self.cells)

    @method("begin", "cbegin", "data", "end", "cend")
    def boundary(self, call: Call) -> Pointer:
        return Pointer(self.cells, len(self.cells) if call.name.endswith("end") else 0)

    @method("rbegin", "crbegin", "rend", "crend")
    def reversed_boundary(self, call: Call) -> Pointer:
        call.at.machine.spend(len(self.cells) // 16)
        self._reversed[:] = reversed(self.cells)
        return Pointer(self._reversed, len(self.cells) if call.name.endswith("end") else 0)

    @method("clear")
    def clear(self, call: Call) -> Value:
        self.cells.clear()
        return NOTHING

    @method("reserve", "shrink_to_fit")
    def reserve(self, call: Call, *count: Value) -> Value:
        return NOTHING

    @method("operator==")
    def equals(self, call: Call, other: Value) -> Int:
        call.at.machine.spend(len(self.cells))
        return truth(sort_key(self) == sort_key(other))


class ContainerType(Type):
    def default(self, at: Site, unset: str | None = None) -> Value:
        return self.filled([], at)

    def convert(self, value: Value, at: Site) -> Value:
        if isinstance(value, Unknown):
            return value
        if type(value) is Braces and len(value.items) == 1 and type_of(value.items[0]).name == self.name:
            value = value.items[0]
        try:
            return self.filled(items_of(value), at)
        except MISFITS:
            return Unknown(f"the content of a `{self.name}`")

    def filled(self, values: list[Value], at: Site) -> Value:
        raise NotImplementedError


class RangeType(ContainerType):
    def __init__(self, element: Type) -> None:
        self.element = element

    def construct(self, arguments: list[Cell], at: Site) -> Value:
        values = [argument.value for argument in arguments]
        if not values or (len(values) == 1 and type(values[0]) is not Int):
            return super().construct(arguments, at)
        try:
            return self.filled(self.spelt_out(values, at), at)
        except MISFITS:
            return Unknown(f"the content of a `{self.name}`")

    def spelt_out(self, values: Sequence[Value], at: Site) -> list[Value]:
        """The elements that `(count)`, `(count, value)`, `(first, last)` or `({...})` stand for."""
        if type(values[0]) is not Int:
            return between(values[0], values[1], at) if len(values) == 2 else items_of(values[0])
        at.machine.allocate(UINT64.wrapped(values[0].number))
        return [values[1] if len(values) > 1 else self.element.default(at)] * values[0].number


class VectorType(RangeType):
    def __init__(self, element: Type, length: int | None) -> None:
        super().__init__(element)
        self.name = f"vector<{element.name}>"
        self.length = length

    def filled(self, values: list[Value], at: Site) -> Value:
        if self.length is not None:
            if len(values) == 1 and type(values[0]) is Braces:
                values = values[0].items
            at.machine.allocate(self.length)
            values = values + [self.element.default(at)] * (self.length - len(values))
        return Vector(self, cells_of(self.element, values, at))

    def layout(self) -> tuple[int, int] | None:
        element = self.element.layout()
        return (element[0] * self.length, element[1]) if element and self.length else None


class Vector(Container):
    type: VectorType

    @method("operator[]", "at")
    def at(self, call: Call, index: Value) -> Cell:
        if type(index) is not Int:
            call.at.assume(index.reason)
        return Pointer(self.cells).target(call.at, index.number)

    @method("front", "back")
    def outermost(self, call: Call) -> Cell:
        return Pointer(self.cells).target(call.at, 0 if call.name == "front" else len(self.cells) - 1)

    @method("push_back", "emplace_back")
    def push_back(self, call: Call, *values: Value) -> Cell:
        call.at.machine.allocate(1)
        element = self.type.element
        self.cells.append(Cell(element.construct(call.arguments, call.at), element))
        return self.cells[-1]

    @method("pop_back")
    def pop_back(self, call: Call) -> Value:
        self.cells.pop()
        return NOTHING

    @method("resize")
    def resize(self, call: Call, count: Int, *filler: Value) -> Value:
        missing = Int(max(UINT64.wrapped(count.number) - len(self.cells), 0), UINT64)
        self.cells[count.number :] = self._cells(call, [missing, *filler])
        return NOTHING

    @method("assign")
    def assign(self, call: Call, *values: Value) -> Value:
        self.cells[:] = self._cells(call, values)
        return NOTHING

    @method("fill")
    def fill(self, call: Call, value: Value) -> Value:
        return self.assign(call, self.size(call), value)

    @method("insert", "emplace")
    def insert(self, call: Call, position: Pointer, *values: Value) -> Pointer:
        is_single = len(values) == 1 and type(values[0]) is not Braces
        self.cells[position.index : position.index] = self._cells(call, [Braces([*values])] if is_single else values)
        return position

    @method("erase")
    def erase(self, call: Call, first: Pointer, last: Pointer | None = None) -> Pointer:
        del self.cells[first.index : last.index if last else first.index + 1]
        return first

    def _cells(self, call: Call, values: Sequence[Value]) -> list[Cell]:
        return cells_of(self.type.element, self.type.spelt_out(values, call.at), call.at)


class TupleType(ContainerType):
    name = "tuple"

    def __init__(self, parts: Sequence[Type]) -> None:
        self.parts = parts

    def default(self, at: Site, unset: str | None = None) -> Value:
        return self.filled([part.default(at) for part in self.parts], at)

    def filled(self, values: list[Value], at: Site) -> Value:
        if not values and self.parts:
            return self.default(at)
        parts = self.parts or [AUTO] * len(values)
        return Tuple(self, [Cell(part.convert(value, at), part) for part, value in zip(parts, values, strict=True)])


class Tuple(Container):
    def member(self, name: str, at: Site) -> Cell | None:
        return self.cells[name == "second"] if name in ("first", "second") else None

    def call_other(self, call: Call, arguments: list[Cell]) -> Value:
        function = self.member(call.name, call.at)
        if function and hasattr(function.value, "invoke"):
            return function.value.invoke(call, arguments)
        return super().call_other(call, arguments)


class _Tied(Type):
    """Assigning to `std::tie(a, b)` assigns to each."""

    def __init__(self, cells: list[Cell]) -> None:
        self._cells = cells

    def convert(self, value: Value, at: Site) -> Value:
        parts = [value] * len(self._cells) if isinstance(value, Unknown) else items_of(value)
        for cell, part in zip(self._cells, parts, strict=True):
            cell.store(part, at)
        return value


class LookupType(RangeType):
    """A set or, with `mapped`, a map. Unordered ones are ordered too: code may not rely on their order."""

    def __init__(self, key: Type, mapped: Type | None) -> None:
        super().__init__(TupleType((key, mapped)) if mapped else key)
        self.name = "map" if mapped else "set"
        self.key = key
        self.mapped = mapped

    def filled(self, values: list[Value], at: Site) -> Value:
        made = Lookup(self, [])
        for value in values:
            made.add(value, at)
        return made


class Lookup(Container):
    type: LookupType

    def _key(self, cell: Cell) -> Any:
        return sort_key(cell.value.cells[0].value if self.type.mapped else cell.value)

    def _position(self, key: Any) -> tuple[int, bool]:
        index = bisect_left(self.cells, key, key=self._key)
        return index, index < len(self.cells) and self._key(self.cells[index]) == key

    def _search(self, key: Value, at: Site) -> tuple[int, bool]:
        return self._position(sort_key(self.type.key.convert(key, at)))

    def add(self, value: Value, at: Site) -> tuple[int, bool]:
        (cell,) = cells_of(self.type.element, [value], at)
        index, is_present = self._position(self._key(cell))
        if not is_present:
            self.cells.insert(index, cell)
        return index, not is_present

    @method("insert", "emplace")
    def insert(self, call: Call, *values: Value) -> Value:
        index, is_new = self.add(values[0] if len(values) == 1 else Braces([*values]), call.at)
        return PAIR.filled([Pointer(self.cells, index), truth(is_new)], call.at)

    @method("count", "contains")
    def count(self, call: Call, key: Value) -> Int:
        return Int(int(self._search(key, call.at)[1]), UINT64)

    @method("find")
    def find(self, call: Call, key: Value) -> Pointer:
        index, is_present = self._search(key, call.at)
        return Pointer(self.cells, index if is_present else len(self.cells))

    @method("erase")
    def erase(self, call: Call, key: Value) -> Int:
        index, is_present = (key.index, True) if type(key) is Pointer else self._search(key, call.at)
        del self.cells[index : index + is_present]
        return Int(int(is_present), UINT64)

    @method("at", "operator[]")
    def at(self, call: Call, key: Value) -> Value:
        index, is_present = self._search(key, call.at)
        if not is_present and call.name == "at":
            raise call.at.unsupported("`at` throws")
        if not is_present and self.type.mapped:
            self.add(Braces([key, self.type.mapped.default(call.at)]), call.at)
        return self.cells[index].value.cells[1]


PAIR = TupleType(())


def _array_type(arguments: Sequence[TemplateArgument]) -> Type:
    length = arguments[1] if len(arguments) > 1 else None
    return VectorType(type_argument(arguments), length if isinstance(length, int) else None)


def _tuple_type(arguments: Sequence[TemplateArgument]) -> Type:
    return TupleType([type_argument(arguments, position) for position in range(len(arguments))])


def _map_type(arguments: Sequence[TemplateArgument]) -> Type:
    return LookupType(type_argument(arguments), type_argument(arguments, 1))


CONTAINERS.types |= {
    **dict.fromkeys(("vector", "array", "deque", "list", "initializer_list"), _array_type),
    **dict.fromkeys(("pair", "tuple"), _tuple_type),
    **dict.fromkeys(("map", "unordered_map"), _map_type),
    **dict.fromkeys(("set", "unordered_set"), lambda arguments: LookupType(type_argument(arguments), None)),
}
CONTAINERS.add_type(AUTO, "iterator", "const_iterator")


@CONTAINERS.function("make_pair", "make_tuple")
def _make_tuple(call: Call, *values: Value) -> Value:
    return Tuple(PAIR, [temporary(AUTO.convert(value, call.at)) for value in values])


@CONTAINERS.function("tie")
def _tie(call: Call, *values: Value) -> Cell:
    return Cell(Tuple(PAIR, call.arguments), _Tied(call.arguments))


@CONTAINERS.function("get")
def _get(call: Call, parts: Container) -> Value:
    return dict[object, Cell](enumerate(parts.cells))[call.template[0]]


@CONTAINERS.function("begin", "cbegin", "end", "cend", "size")
def _boundary(call: Call, container: Value) -> Value:
    cells = container.elements()
    if call.name == "size":
        return Int(len(cells), UINT64)
    return Pointer(cells, len(cells) if call.name.endswith("end") else 0)
