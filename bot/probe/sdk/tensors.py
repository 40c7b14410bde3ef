"""Shapes, tensors and attributes as tiling code sees them."""

import math
from collections.abc import Iterable, Sequence

from bot.operators.dtypes import DTYPE_NUMBERS
from bot.probe.case import Attribute, Tensor
from bot.probe.cpp.library import Call, Library, Native, NativeType, items_of, method, numbers
from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import (
    BOOL,
    BUILT_IN,
    DOUBLE,
    FLOAT,
    INT64,
    NOTHING,
    UINT64,
    IntType,
    RealType,
    Type,
    cells_of,
    pointer_to,
    truth,
)
from bot.probe.cpp.values import NULL, Cell, Int, Pointer, Real, Unknown, Value
from bot.probe.sdk.enums import DATA_TYPE, DTYPE_BITS, FORMAT, FORMAT_NUMBERS

TENSORS = Library()
MAX_RANK = 25


class Shape(Native):
    """`gert::Shape`. Dimensions past the rank hold leftovers, so they are unknown."""

    shared = False

    def __init__(self, dims: Iterable[Value] = ()) -> None:
        self.type = SHAPE
        self.cells = [Cell(dim, INT64) for dim in dims]
        self.rank = len(self.cells)

    @classmethod
    def of(cls, dims: Iterable[int]) -> "Shape":
        return cls(Int(dim, INT64) for dim in dims)

    @property
    def dims(self) -> list[Value]:
        return [self._cell(index).value for index in range(self.rank)]

    def copy(self, at: Site) -> "Shape":
        return Shape(self.dims)

    def refused(self, call: Call) -> None:
        if call.name.startswith(("Set", "operator[]")):
            call.at.assume(f"`{call.name}` is given an unknown value")

    def _cell(self, index: int) -> Cell:
        if not 0 <= index < MAX_RANK:
            return Cell(Unknown("a dimension past the rank"), INT64)
        while len(self.cells) <= index:
            self.cells.append(Cell(Unknown("a dimension past the rank"), INT64))
        return self.cells[index]

    @method("GetDimNum")
    def dim_count(self, call: Call) -> Int:
        return Int(self.rank, UINT64)

    @method("IsScalar")
    def is_scalar(self, call: Call) -> Int:
        return truth(self.rank == 0)

    @method("GetDim")
    def dim(self, call: Call, index: Int) -> Value:
        return self._cell(index.number).value

    @method("operator[]")
    def dim_reference(self, call: Call, index: Int) -> Cell:
        return self._cell(index.number)

    @method("GetShapeSize")
    def size(self, call: Call) -> Int:
        size = math.prod(numbers(self.dims))
        return Int(size if abs(size) <= INT64.highest else INT64.lowest, INT64)

    @method("SetDimNum", "SetScalar")
    def set_rank(self, call: Call, rank: Int | None = None) -> Value:
        self.rank = range(MAX_RANK + 1).index(rank.number) if rank else 0
        return NOTHING

    @method("SetDim")
    def set_dim(self, call: Call, index: Int, dim: Value) -> Value:
        self._cell(index.number).store(dim, call.at)
        if index.number < MAX_RANK:
            self.rank = max(self.rank, index.number + 1)
        return NOTHING

    @method("AppendDim")
    def append(self, call: Call, dim: Value) -> "Shape":
        self.set_dim(call, Int(self.rank, UINT64), dim)
        return self

    @method("operator==")
    def equals(self, call: Call, other: "Shape") -> Int:
        return truth(numbers(self.dims) == numbers(other.dims))


def _make_shape(at: Site, *dims: Value) -> Shape:
    listed = dims if len(dims) != 1 or isinstance(dims[0], Int | Unknown) else items_of(dims[0])
    return Shape(INT64.convert(dim, at) for dim in listed[:MAX_RANK])


class StorageShape(Native):
    shared = False

    def __init__(self, origin: Value, storage: Value) -> None:
        self.type = STORAGE_SHAPE
        self.origin, self.storage = Cell(origin, SHAPE), Cell(storage, SHAPE)

    def copy(self, at: Site) -> "StorageShape":
        return _make_storage_shape(at, self.origin.value, self.storage.value)

    @method("GetOriginShape", "MutableOriginShape", "GetShape", "MutableShape")
    def origin_shape(self, call: Call) -> Cell:
        return self.origin

    @method("GetStorageShape", "MutableStorageShape")
    def storage_shape(self, call: Call) -> Cell:
        return self.storage


def _make_storage_shape(at: Site, *shapes: Value) -> StorageShape:
    origin, storage = shapes or (Shape(), Shape())
    return StorageShape(SHAPE.convert(origin, at), SHAPE.convert(storage, at))


SHAPE = NativeType("Shape", Shape, _make_shape)
STORAGE_SHAPE = NativeType("StorageShape", StorageShape, _make_storage_shape)
TENSORS.add_type(SHAPE)
TENSORS.add_type(STORAGE_SHAPE)


def element_type(dtype: str) -> Type | None:
    return {"FLOAT": FLOAT, "DOUBLE": DOUBLE, "BOOL": BOOL}.get(dtype) or BUILT_IN.get(f"{dtype.lower()}_t")


def _number(number: float) -> Int | Real:
    return Int(int(number), INT64) if isinstance(number, int) else Real(number, DOUBLE)


class TensorView(Native):
    """One input or output: both its `gert::Tensor` and its description."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor
        origin = tensor.shape if tensor.origin is None else tensor.origin
        self.shapes = StorageShape(Shape.of(origin), Shape.of(tensor.shape))

    @method("GetDataType")
    def dtype(self, call: Call) -> Int:
        return Int(DTYPE_NUMBERS[self.tensor.dtype], DATA_TYPE)

    @method("GetStorageFormat", "GetOriginFormat")
    def format(self, call: Call) -> Int:
        return Int(FORMAT_NUMBERS[self.tensor.format], FORMAT)

    @method("GetFormat")
    def formats(self, call: Call) -> "TensorView":
        return self

    @method("GetShape")
    def both_shapes(self, call: Call) -> StorageShape:
        return self.shapes

    @method("GetStorageShape", "GetOriginShape")
    def shape(self, call: Call) -> Cell:
        return self.shapes.storage if call.name == "GetStorageShape" else self.shapes.origin

    @method("GetShapeSize")
    def size(self, call: Call) -> Value:
        return self.shapes.storage.value.size(call)

    @method("GetSize")
    def size_in_bytes(self, call: Call) -> Int:
        return Int(UINT64.wrapped(self.tensor.size * DTYPE_BITS[self.tensor.dtype] // 8), UINT64)

    @method("GetData", "GetAddr")
    def data(self, call: Call) -> Value:
        values, stored = self.tensor.values, element_type(self.tensor.dtype)
        if values is None:
            return NULL
        if stored is None or (call.template and call.template_type.layout() != stored.layout()):
            return pointer_to(Unknown("a constant that is read as another type"))
        return Pointer(cells_of(stored, [_number(value) for value in values], call.at))


class ListAttribute(Native):
    """`gert::ContinuousVector`."""

    def __init__(self, values: Sequence[object]) -> None:
        self._values = values

    @method("GetSize", "GetCapacity")
    def size(self, call: Call) -> Int:
        return Int(len(self._values), UINT64)

    @method("GetData")
    def data(self, call: Call) -> Pointer:
        return Pointer([cell for value in self._values for cell in _attribute(value, None).rest()])

    @method("Get")
    def row(self, call: Call, index: Int) -> Value:
        return _attribute(self._values[index.number], None)


def _attribute(value: object, wanted: Type | None) -> Value:
    """What the pointer to an attribute shows when it is read as `wanted`."""
    if isinstance(value, tuple):
        return ListAttribute(value)
    if isinstance(value, float):
        is_real = wanted is None or wanted is FLOAT
        return pointer_to(FLOAT.rounded(value) if is_real else Unknown("a float attribute read as another type"))
    if isinstance(value, int):
        if isinstance(wanted, RealType):
            return pointer_to(Unknown("an integer attribute read as a float"))
        # On a little-endian host, a narrower pointer shows the low bits.
        type = wanted if isinstance(wanted, IntType) else BOOL if isinstance(value, bool) else INT64
        return pointer_to(truth(value & 0xFF) if type is BOOL else Int(type.wrapped(value), type))
    return value


class Attributes(Native):
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._attributes = attributes

    @method("GetAttrNum")
    def count(self, call: Call) -> Int:
        return Int(len(self._attributes), UINT64)

    @method("GetAttrPointer", "GetInt", "GetFloat", "GetBool", "GetStr", "GetListInt", "GetListFloat", "GetListListInt")
    def get(self, call: Call, index: Int) -> Value:
        if not 0 <= index.number < len(self._attributes):
            return NULL
        named: dict[str, Type] = {"GetInt": INT64, "GetFloat": FLOAT, "GetBool": BOOL}
        return _attribute(
            self._attributes[index.number].value, call.template_type if call.template else named.get(call.name)
        )
