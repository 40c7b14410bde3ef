"""Smart pointers, `memset` and `memcpy`, and helpers that only pass a value on."""

from collections.abc import Sequence

from bot.probe.cpp.classes import Object
from bot.probe.cpp.library import Call, Library, Native, type_argument
from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import AUTO, INT, Array, ArrayType, PointerType, Reinterpreted, Type, pointer_to
from bot.probe.cpp.values import NULL, Cell, Int, Pointer, Unknown, Value

MEMORY = Library()
_SUCCESS = Int(0, INT)

MEMORY.constants |= {"EOK": _SUCCESS, "NULL": NULL, "nullptr": NULL}
MEMORY.add_type(AUTO, "function")
MEMORY.add_type(INT, "errno_t")
# Environment variables are debugging switches, and a user's run has none of them.
MEMORY.functions["getenv"] = lambda call, name: NULL
MEMORY.types |= dict.fromkeys(("unique_ptr", "shared_ptr"), lambda arguments: PointerType(type_argument(arguments)))
MEMORY.plain_methods |= dict.fromkeys(((Pointer, "get"), (Pointer, "release")), lambda pointer, call: pointer)


class RawMemory(Native):
    """Bytes that a library hands out. They take the type of whatever is copied into them."""

    def receive(self, source: Value, at: Site) -> None:
        """`memcpy` wrote what `source` points to."""


@MEMORY.function("move", "forward", "ref", "cref", "likely", "unlikely", "__builtin_expect", "static_pointer_cast")
def _pass_on(call: Call, value: Value, *hints: Value) -> Cell:
    return call.arguments[0]


@MEMORY.function("make_unique", "make_shared")
def _make_pointer(call: Call, *values: Value) -> Value:
    type = call.template_type
    if isinstance(type, ArrayType):
        return ArrayType(type.element, values[0].number).default(call.at).copy(call.at)
    return pointer_to(type.construct(call.arguments, call.at))


def _span(address: Value, size: Value) -> Sequence[Cell]:
    """The whole elements that `size` bytes cover. An object's own size may be unknown, as it can hold SDK types."""
    address = address.original if type(address) is Reinterpreted else address
    cells: Sequence[Cell] = address.elements() if type(address) is Array else address.rest()
    layout = cells[0].type.layout() if cells else (1, 1)
    if len(cells) == 1 and type(cells[0].value) is Object and (layout is None or isinstance(size, Unknown)):
        return cells
    if layout is None or size.number % layout[0]:
        raise ValueError("part of an element")
    return cells[: size.number // layout[0]]


@MEMORY.function("memset", "memset_s")
def _memset(call: Call, address: Value, *rest: Value) -> Value:
    byte, size = rest[-2:]
    if isinstance(address, RawMemory):
        return _SUCCESS
    for cell in _span(address, size):
        call.at.machine.spend(1)
        if byte.number:
            cell.value = Unknown("memory filled with a byte")
        elif type(cell.value) is Object:
            cell.value.wipe()
        else:
            cell.value = cell.type.default(call.at)
    return _SUCCESS


@MEMORY.function("memcpy", "memcpy_s")
def _memcpy(call: Call, address: Value, *rest: Value) -> Value:
    source, size = rest[-2:]
    if isinstance(address, RawMemory):
        address.receive(source, call.at)
        return _SUCCESS
    try:
        pairs = list(zip(_span(address, size), _span(source, size), strict=True))
    except ValueError:
        call.give_up(call.arguments[:1])
        return _SUCCESS
    for target, original in pairs:
        call.at.machine.spend(1)
        target.store(original.value if _alike(target.type, original.type) else Unknown("copied bytes"), call.at)
    return _SUCCESS


def _alike(first: Type, second: Type) -> bool:
    return type(first) is type(second)


MEMORY.ignored.append({"printf", "fprintf", "assert", "free"}.__contains__)
