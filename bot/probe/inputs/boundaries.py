"""The inputs at the edges of what is legal, each one change away from a baseline."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple

from bot.operators.signature import Value
from bot.probe.case import Attribute, Case
from bot.probe.entries import TilingEntry
from bot.probe.inputs.baselines import Baseline
from bot.probe.inputs.reshaping import Axis, free_axes, has_inference, inferred, reshaped, resized
from bot.probe.sdk.enums import DTYPE_BITS

Boundary = Literal["ordinary", "empty", "scalar", "resized", "huge", "huge attribute", "zero attribute"]

_MAX_AXES = 8
_HUGE_SIZES = (2**31, 2**32, 2**32 - 1)
# A dimension this small tends to be fixed, like the three of a coordinate.
_STRUCTURAL = 4
_AXIS_NAME = re.compile(r"(?:\w+_)?(?:axis|dim|dimension)")


class Probe(NamedTuple):
    case: Case
    boundary: Boundary
    baseline: Baseline


def probes(entry: TilingEntry, baselines: list[Baseline]) -> Iterator[Probe]:
    """The likeliest to fail come first, because a slow operator's budget may not reach the rest."""
    seen = {baseline.case for baseline in baselines}
    yield from (Probe(baseline.case, "ordinary", baseline) for baseline in baselines)
    movable = [baseline for baseline in baselines if all(tensor.origin is None for tensor in baseline.case.inputs)]
    plausible = [baseline for baseline in movable if baseline.is_tested or _is_elementwise(entry, baseline.case)]
    # A baseline that shape inference refuses shows that the inference is not understood.
    is_inferable = {baseline.case: inferred(entry, baseline.case) is not None for baseline in movable}
    for boundary, change, count in _CHANGES:
        for baseline in _leading(movable if boundary == "empty" else plausible, count):
            for changed in change(entry, baseline.case):
                case = inferred(entry, changed) if is_inferable[baseline.case] else changed
                if case and case not in seen and _is_at(boundary, case):
                    seen.add(case)
                    yield Probe(case, boundary, baseline)


def _is_elementwise(entry: TilingEntry, case: Case) -> bool:
    """An invented case gives all its inputs one shape, which is only likely to be legal for such an operator."""
    if len(case.data_inputs) < 2:
        return True
    return has_inference(entry, case) and all(tensor.shape == case.data_inputs[0].shape for tensor in case.outputs)


def _leading(baselines: list[Baseline], count: int) -> list[Baseline]:
    """The first few of each chip."""
    chips = dict.fromkeys(baseline.case.chip for baseline in baselines)
    return [found for chip in chips for found in [b for b in baselines if b.case.chip == chip][:count]]


def _is_at(boundary: Boundary, case: Case) -> bool:
    if boundary == "huge":
        tensors = (*case.inputs, *case.outputs)
        fits = all(tensor.dtype != "INT32" or max(tensor.values or (), default=0) < 2**31 for tensor in tensors)
        return (
            fits
            and sum(tensor.size * DTYPE_BITS.get(tensor.dtype, 8) for tensor in tensors) <= 8 * case.chip.memory_bytes
        )
    return boundary != "resized" or not case.is_empty


def _axes(case: Case) -> list[Axis]:
    return list(islice(free_axes(case), _MAX_AXES))


def _emptied(entry: TilingEntry, case: Case) -> Iterator[Case]:
    return (resized(case, axis, 0) for axis in _axes(case))


def _emptied_on_each_axis(entry: TilingEntry, case: Case) -> Iterator[Case]:
    """An operator that works along an axis treats the dimensions before it, on it and after it apart."""
    data = case.data_inputs
    if not data or with_axis(entry, case, 0) is None:
        return
    if len({tensor.shape for tensor in data}) == 1 and len(data[0].shape) < 3:
        case = reshaped(case, data[0].shape, (6, 10, 24))
    for axis in range(min(len(case.data_inputs[0].shape), 4)):
        turned = with_axis(entry, case, axis)
        settled = turned and inferred(entry, turned)
        if settled and entry.run(settled).status == "ran":
            yield from _emptied(entry, settled)


def with_axis(entry: TilingEntry, case: Case, axis: int) -> Case | None:
    """None if the operator has no attribute or constant input that names one axis."""
    for position, (name, value) in enumerate(case.attributes):
        if _AXIS_NAME.fullmatch(name) and type(value) is int:
            return with_attribute(case, position, axis)
    for position, name in enumerate(entry.input_names(case)):
        if _AXIS_NAME.fullmatch(name) and case.inputs[position].values and case.inputs[position].size == 1:
            return with_values(case, position, (axis,))
    return None


def with_attribute(case: Case, position: int, value: Value) -> Case:
    attributes = [*case.attributes]
    attributes[position] = Attribute(attributes[position].name, value)
    return replace(case, attributes=tuple(attributes))


def with_values(case: Case, position: int, values: tuple[float, ...]) -> Case:
    inputs = [*case.inputs]
    shape = inputs[position].shape if inputs[position].size == len(values) else (len(values),)
    inputs[position] = inputs[position]._replace(shape=shape, values=values)
    return replace(case, inputs=tuple(inputs))


def _scalar(entry: TilingEntry, case: Case) -> Iterator[Case]:
    """Only where nothing gives a dimension a meaning: every tensor has the one shape."""
    shapes = {tensor.shape for tensor in (*case.data_inputs, *case.outputs)}
    if len(shapes) == 1 and case.data_inputs and all(tensor.format == "ND" for tensor in case.inputs):
        yield reshaped(with_axis(entry, case, 0) or case, shapes.pop(), ())


def _resized(entry: TilingEntry, case: Case) -> Iterator[Case]:
    """One element, and sizes that the cores share evenly.

    Most dimensions are tied to an attribute or to another input in ways that cannot be seen, and breaking such a tie
    makes an illegal input. The first is free, and so are all where every tensor has the one shape.
    """
    is_uniform = len({tensor.shape for tensor in (*case.data_inputs, *case.outputs)}) == 1 and not has_sizes(case)
    axes = [axis for axis in _axes(case) if axis.shape_in(case)[axis.dim] > _STRUCTURAL or axis.dim == 0]
    smallest = case
    for axis in axes if is_uniform else axes[:1]:
        smallest = resized(smallest, axis, 1)
        yield resized(case, axis, 256 * case.chip.vector_cores)
        if is_uniform or not has_sizes(case):
            yield from (resized(case, axis, 1), smallest)


def has_sizes(case: Case) -> bool:
    """Whether an attribute or a constant may be a size, such as a window or a group count, that shapes have to fit."""
    values = [value for name, value in case.attributes if not _AXIS_NAME.fullmatch(name)]
    values += [tensor.values for tensor in case.inputs if tensor.values]
    flat = (item for value in values for item in (value if isinstance(value, tuple) else (value,)))
    return any(type(item) is int and item > 1 for item in flat)


def _huge(entry: TilingEntry, case: Case) -> Iterator[Case]:
    for total in _HUGE_SIZES:
        for axis in _axes(case):
            shape = axis.shape_in(case)
            rest = math.prod(shape) // shape[axis.dim]
            size = total // rest if total % 2 else -(-total // rest)
            # Real tensors get this large as a product; only a flat one does so in a single dimension.
            if size > shape[axis.dim] and (size < 2**31 or len(shape) == 1):
                yield resized(case, axis, size)


def _integer_attributes(case: Case) -> Iterator[tuple[int, int]]:
    for position, (name, value) in enumerate(case.attributes):
        if type(value) is int and value > 0 and not _AXIS_NAME.fullmatch(name):
            yield position, value


def _huge_attributes(entry: TilingEntry, case: Case) -> Iterator[Case]:
    """Nearly any tiling overflows near 2^63, so only attributes that repeat the input are tried."""
    for position, value in _integer_attributes(case):
        before, after = inferred(entry, case), inferred(entry, with_attribute(case, position, 2 * value))
        if before and after and _repeats_input(before, after, value):
            yield with_attribute(case, position, -(-(2**32) * value // before.outputs[0].size))
            yield with_attribute(case, position, 2**62 + value)


def _repeats_input(before: Case, doubled: Case, times: int) -> bool:
    if not before.outputs or not before.data_inputs:
        return False
    return doubled.outputs[0].size == 2 * before.outputs[0].size == 2 * times * before.data_inputs[0].size


def _zero_attributes(entry: TilingEntry, case: Case) -> Iterator[Case]:
    yield from (with_attribute(case, position, 0) for position, _ in _integer_attributes(case))
    for position, (_, value) in enumerate(case.attributes):
        if isinstance(value, tuple) and value and all(type(item) is int and item > 0 for item in value):
            yield with_attribute(case, position, (0,) * len(value))
            if len(value) > 2:
                yield with_attribute(case, position, (*value[:2], 0, *value[3:]))


# Each with the number of a chip's baselines that it is applied to.
_CHANGES: tuple[tuple[Boundary, Callable[[TilingEntry, Case], Iterator[Case]], int], ...] = (
    ("empty", _emptied, 8),
    ("scalar", _scalar, 2),
    ("empty", _emptied_on_each_axis, 3),
    ("zero attribute", _zero_attributes, 1),
    ("huge attribute", _huge_attributes, 2),
    ("resized", _resized, 2),
    ("huge", _huge, 2),
)
