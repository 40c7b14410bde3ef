"""One input to an operator's tiling."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from bot.operators.signature import Value as AttributeValue
from bot.probe.chips import Chip

Dims = tuple[int, ...]
_USUAL_NAMES = {"FLOAT": "float32", "BF16": "bfloat16", "DOUBLE": "float64"}


def dtype_label(dtype: str) -> str:
    return _USUAL_NAMES.get(dtype, dtype.lower())


class Tensor(NamedTuple):
    shape: Dims
    dtype: str
    """The SDK's enumerator without `DT_`."""
    format: str = "ND"
    values: tuple[int | float, ...] | None = None
    """The content of a constant input."""
    origin: Dims | None = None
    """The shape before a change of format, where that differs."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __str__(self) -> str:
        return f"{dtype_label(self.dtype)} {list(self.shape)}"


class Attribute(NamedTuple):
    name: str
    value: AttributeValue


@dataclass(frozen=True, kw_only=True)
class Case:
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    chip: Chip
    attributes: tuple[Attribute, ...] = ()
    input_counts: tuple[int, ...] = ()
    """How many of `inputs` each declared input has: 0 if it is left out, any number for a list."""
    output_counts: tuple[int, ...] = ()
    deterministic: bool = False

    @property
    def data_inputs(self) -> list[Tensor]:
        return [tensor for tensor in self.inputs if tensor.values is None]

    @property
    def dtype(self) -> str:
        """That of the first tensor with data."""
        return next((tensor.dtype for tensor in (*self.data_inputs, *self.outputs)), "")

    @property
    def is_empty(self) -> bool:
        return any(tensor.size == 0 for tensor in (*self.data_inputs, *self.outputs))
