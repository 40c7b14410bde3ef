"""Changes one thing about a case, and keeps the tensors that depend on it consistent."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.probe.case import Case, Dims, Tensor
from bot.probe.entries import TilingEntry, shape_inferences

_MAX_SHAPES = 3


class Axis(NamedTuple):
    """One dimension of one of a case's tensors, counting inputs and then outputs."""

    tensor: int
    dim: int

    def shape_in(self, case: Case) -> Dims:
        return (*case.inputs, *case.outputs)[self.tensor].shape


def free_axes(case: Case) -> Iterator[Axis]:
    """The dimensions that can be chosen independently, those of the first input first."""
    leaders = [index for index, tensor in enumerate(case.inputs) if tensor.values is None]
    if not leaders:
        # An operator that generates its output is told the shape in a constant.
        requested = [tensor.values for tensor in case.inputs]
        leaders = [len(case.inputs) + index for index, tensor in enumerate(case.outputs) if tensor.shape in requested]
    seen: list[Dims] = []
    for index in leaders:
        shape = Axis(index, 0).shape_in(case)
        if shape not in seen and len(seen) < _MAX_SHAPES:
            # In a later tensor, a 1 is a scalar or is broadcast, and a size met before belongs to that tensor.
            known = {1, *(size for earlier in seen for size in earlier)} if seen else set()
            yield from (Axis(index, dim) for dim, size in enumerate(shape) if size not in known)
            seen.append(shape)


def resized(case: Case, axis: Axis, size: int) -> Case:
    """The case with this dimension, and the matching one of every other tensor, set to `size`."""
    leader = axis.shape_in(case)

    results = [tensor.shape for tensor in case.outputs]

    def followed(shape: Dims) -> Dims:
        dim = _matching(leader, axis.dim, shape)
        return shape if dim is None else (*shape[:dim], size, *shape[dim + 1 :])

    def follow(tensor: Tensor) -> Tensor:
        if tensor.values is None:
            return tensor._replace(shape=followed(tensor.shape))
        spelt = next((shape for shape in results if shape == tensor.values), None)
        return tensor if spelt is None else tensor._replace(values=followed(spelt))

    return replace(case, inputs=tuple(map(follow, case.inputs)), outputs=tuple(map(follow, case.outputs)))


def _matching(leader: Dims, dim: int, shape: Dims) -> int | None:
    size = leader[dim]
    if shape == leader or (len(shape) == len(leader) > 1 and shape[dim] == size and (size > 1 or dim == 0)):
        return dim
    if size == 1:
        # A batch of one is still the batch; any other 1 is broadcast.
        return 0 if dim == 0 and len(leader) > 1 and len(shape) > 2 and shape[0] == 1 else None
    aligned = [dim + len(shape) - len(leader), dim, *([shape.index(size)] if shape.count(size) == 1 else [])]
    return next((other for other in aligned if 0 <= other < len(shape) and shape[other] == size), None)


def reshaped(case: Case, old: Dims, new: Dims) -> Case:
    """The case with every tensor of one shape given another."""

    def follow(tensor: Tensor) -> Tensor:
        return tensor._replace(shape=new) if tensor.shape == old and tensor.values is None else tensor

    return replace(case, inputs=tuple(map(follow, case.inputs)), outputs=tuple(map(follow, case.outputs)))


def has_inference(entry: TilingEntry, case: Case) -> bool:
    """Whether the shapes of this case's outputs can be inferred, and not only guessed."""
    inference = shape_inferences(entry.operator).get(entry.op_type)
    return inference is not None and not isinstance(inference.infer(case), bool)


def inferred(entry: TilingEntry, case: Case) -> Case | None:
    """The case with the outputs that the operator's own shape inference gives it; None if that refuses it."""
    inference = shape_inferences(entry.operator).get(entry.op_type)
    shapes = inference.infer(case) if inference else True
    if isinstance(shapes, bool):
        return case if shapes else None
    if any(size < -2 for shape in shapes for size in shape):
        return None
    if any(size < 0 for shape in shapes for size in shape):
        return case
    outputs = (tensor._replace(shape=shape) for tensor, shape in zip(case.outputs, shapes, strict=True))
    return replace(case, outputs=tuple(outputs))
