"""Reads the tensors and attributes of a case out of a test's C++ values."""

from bot.operators.signature import Value as AttributeValue
from bot.probe.case import Attribute, Dims, Tensor
from bot.probe.cpp.library import Native, items_of, numbers
from bot.probe.cpp.types import BOOL, Array, Reinterpreted
from bot.probe.cpp.values import Int, Pointer, Real, Value
from bot.probe.sdk.enums import DTYPE_NAMES, FORMAT_NAMES
from bot.probe.sdk.tensors import Shape, StorageShape

_MAX_CONSTANT_VALUES = 4096


class Made(Native):
    """A piece of a case, under construction."""

    def __init__(self, content: Value) -> None:
        self.content = content


def pointed_at(value: Value) -> Value:
    return value.rest()[0].value if type(value) is Pointer and value.cells else value


def _dims(shape: Shape) -> Dims:
    return tuple(numbers(shape.dims))


def tensor_of(shapes: Value, dtype: Int, format: Int, values: tuple[float, ...] | None = None) -> Tensor:
    shapes = StorageShape(shapes, shapes) if type(shapes) is Shape else shapes
    origin, storage = _dims(shapes.origin.value), _dims(shapes.storage.value)
    return Tensor(
        storage, DTYPE_NAMES[dtype.number], FORMAT_NAMES[format.number], values, None if origin == storage else origin
    )


def constant_at(address: Value) -> tuple[float, ...]:
    address = address.original if type(address) is Reinterpreted else address
    cells = address.elements() if type(address) is Array else address.rest()
    return tuple(cell.value.number for cell in cells[:_MAX_CONSTANT_VALUES])


def plain_value(value: Value) -> AttributeValue:
    if type(value) is Int:
        return bool(value.number) if value.type is BOOL else value.number
    if type(value) is Real:
        return value.number
    return value if type(value) is str else tuple(map(plain_value, items_of(value)))


def attribute_of(value: Value) -> Attribute:
    if type(value) is Made:
        return Attribute(*value.content)
    name, content = items_of(value)
    return Attribute(name, plain_value(content))
