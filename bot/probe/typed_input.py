"""Builds a case from what a person or a model typed, over one that supplies whatever they left out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from bot.cpp.toolkit.enums import FORMAT_NUMBERS
from bot.errors import InputError
from bot.operators.dtypes import dtype_named
from bot.operators.prototypes import loosely
from bot.operators.signature import Value
from bot.probe.case import UNKNOWN_RANK, Case, Dims
from bot.probe.entries import TilingEntry
from bot.probe.inputs.editing import (
    inferred,
    inferred_shapes,
    reshaped,
    with_attribute,
    with_tensor,
    with_tensors,
    with_trait,
    with_values,
)
from bot.probe.inputs.invented import ports_of, ports_on, retyped, rows_for, with_count
from bot.probe.sdk.tensors import MAX_RANK

_SEPARATORS = re.compile(r"[\s,;xX×*，、]+")
_BRACKETS = "[](){}（）【】 \t"
_ABSENT = ("none", "null", "absent")
_MAX_TYPED = 2000
_MAX_LISTED = 256


@dataclass(frozen=True)
class TypedInput:
    """A shape, dtype or format is either `name=value`, or goes to the next input that carries data.

    The first unnamed shape also goes to the inputs that usually share it. A name that is repeated makes a list, and
    `name=none` leaves an optional input out. An attribute is `name=value`, and may name a constant input.
    """

    shapes: Sequence[str] = ()
    dtypes: Sequence[str] = ()
    attributes: Sequence[str] = ()
    formats: Sequence[str] = ()

    @property
    def first_rank(self) -> int | None:
        return next((len(parse_shape(typed)) for typed in _unnamed(self.shapes)), None)

    def over(self, entry: TilingEntry, case: Case) -> Case:
        named = {_port(entry, name): shapes for name, shapes in _named(self.shapes).items()}
        for port, shapes in named.items():
            case = _with_members(entry, case, port, shapes)
        case = _with_shapes(case, [parse_shape(typed) for typed in _unnamed(self.shapes)])
        case = _with_named_shapes(entry, case, named)
        case = _with_field(entry, case, "dtype", self.dtypes)
        case = _with_field(entry, case, "format", self.formats)
        for assignment in self.attributes:
            case = _with_setting(entry, case, assignment)
        # An output that was typed overrules the inferred one.
        return _with_named_shapes(entry, inferred(entry, case) or case, named, outputs_only=True)

    def settles_outputs(self, entry: TilingEntry, usual: Case, case: Case) -> bool:
        """Whether each output of the case is inferred or typed, or can be told from those of the usual one."""
        sizes = [[(tensor.shape, tensor.values) for tensor in one.inputs] for one in (case, usual)]
        if case.attributes == usual.attributes and sizes[0] == sizes[1]:
            return True
        typed = {position for name in _named(self.shapes) for position in _positions(entry, case, _port(entry, name))}
        is_alike = len({tensor.shape for tensor in (*usual.data_inputs[:1], *usual.outputs)}) == 1
        shapes = enumerate(inferred_shapes(entry, case), len(case.inputs))
        is_given = all(shape is not None or position in typed for position, shape in shapes)
        return is_given or (is_alike and entry.inference is None)


def _unnamed(typed: Sequence[str]) -> list[str]:
    return [one for one in typed if "=" not in one]


def _named(typed: Sequence[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, equals, value in (one.partition("=") for one in typed):
        if equals:
            found.setdefault(loosely(name.strip()), []).append(value.strip())
    return found


def _port(entry: TilingEntry, name: str) -> int:
    names = [parameter.name for parameter in entry.signature.parameters] if entry.signature else []
    port = next((port for port, known in enumerate(names) if loosely(known) == name), None)
    if port is None:
        raise InputError(f"{entry.op_type} has no input or output {name[:60]!r}; it has {', '.join(names) or 'none'}")
    return port


def _positions(entry: TilingEntry, case: Case, port: int) -> list[int]:
    owners = ports_of(case, ports_on(entry.signature, case.chip)) if entry.signature else None
    return [position for position, owner in enumerate(owners or ()) if owner == port]


def _with_members(entry: TilingEntry, case: Case, port: int, shapes: list[str]) -> Case:
    assert entry.signature
    parameter, count = entry.signature.parameters[port], sum(typed.lower() not in _ABSENT for typed in shapes)
    allowed = {"required": range(1, 2), "optional": range(2), "dynamic": range(1, _MAX_LISTED + 1)}[parameter.presence]
    if count not in allowed:
        most = "one shape" if allowed[-1] == 1 else f"up to {allowed[-1]} shapes"
        raise InputError(f"{parameter.name} takes {most}" if count else f"{parameter.name} cannot be left out")
    return with_count(entry, case, port, count)


def _with_named_shapes(entry: TilingEntry, case: Case, named: dict[int, list[str]], outputs_only: bool = False) -> Case:
    for port, shapes in named.items():
        present = (typed for typed in shapes if typed.lower() not in _ABSENT)
        for position, typed in zip(_positions(entry, case, port), present, strict=False):
            if position >= len(case.inputs) or not outputs_only:
                case = with_tensor(
                    case, position, case.tensors[position]._replace(shape=parse_shape(typed), origin=None)
                )
    return case


def _bounded(typed: str) -> str:
    if len(typed) > _MAX_TYPED:
        raise InputError(f"{typed[:60]!r} goes on past the limit of {_MAX_TYPED:,} characters")
    return typed


def parse_shape(typed: str) -> Dims:
    sizes = [size for size in _SEPARATORS.split(_bounded(typed).strip(_BRACKETS)) if size]
    is_valid = all(re.fullmatch(r"[0-9]{1,19}|-1", size) and int(size) < 2**63 for size in sizes)
    if sizes != [str(UNKNOWN_RANK)] and (len(sizes) > MAX_RANK or not is_valid):
        raise InputError(
            f"{typed[:60]!r} is no shape: give up to {MAX_RANK} sizes from 0 to 2^63 - 1, such as 2,3,0,"
            " with -1 for an unknown size or -2 alone for an unknown rank"
        )
    return tuple(map(int, sizes))


def _parse_dtype(typed: str) -> str:
    dtype = dtype_named(typed.strip())
    if dtype is None:
        raise InputError(f"{typed[:60]!r} is no dtype: give one such as float32, bfloat16 or int64")
    return dtype


def _parse_format(typed: str) -> str:
    name = typed.strip().upper().removeprefix("FORMAT_")
    name = {"NZ": "FRACTAL_NZ"}.get(name, name)
    if name not in FORMAT_NUMBERS:
        raise InputError(f"{typed[:60]!r} is no format: give one such as ND, NCHW or FRACTAL_NZ")
    return name


def _data_positions(case: Case, given: int, what: str) -> list[int]:
    positions = [index for index, tensor in enumerate(case.inputs) if tensor.values is None]
    if given > len(positions):
        hint = "; give a constant input's values as an attribute, name=2,3" * (len(positions) < len(case.inputs))
        raise InputError(f"{given} {what} were given, but the inputs that carry data number {len(positions)}{hint}")
    return positions[:given]


def _with_shapes(case: Case, shapes: list[Dims]) -> Case:
    positions = _data_positions(case, len(shapes), "shapes")
    if shapes:
        case = reshaped(case, case.inputs[positions[0]].shape, shapes[0])
    for position, shape in zip(positions, shapes, strict=True):
        case = with_tensor(case, position, case.inputs[position]._replace(shape=shape, origin=None))
    return case


def _with_field(entry: TilingEntry, case: Case, field: str, typed: Sequence[str]) -> Case:
    """Sets dtypes or formats. It prefers a combination from the definition, which also settles the other tensors."""
    parse, unnamed = _parse_dtype if field == "dtype" else _parse_format, _unnamed(typed)
    wanted = dict(zip(_data_positions(case, len(unnamed), f"{field}s"), map(parse, unnamed), strict=True))
    for name, values in _named(typed).items():
        wanted |= dict.fromkeys(_positions(entry, case, _port(entry, name)), parse(values[-1]))
    for other in (case, *(retyped(entry, case, row) for row in rows_for(entry, case.chip))):
        if other and all(getattr(other.tensors[position], field) == value for position, value in wanted.items()):
            return other
    leader = min(wanted)
    usual = getattr(case.tensors[leader], field)
    values = [
        wanted.get(position, wanted[leader] if own == usual and tensor.values is None else own)
        for position, tensor in enumerate(case.tensors)
        for own in [getattr(tensor, field)]
    ]
    pairs = zip(case.tensors, values, strict=True)
    return with_tensors(case, (with_trait(tensor, field, value) for tensor, value in pairs))


def _with_setting(entry: TilingEntry, case: Case, assignment: str) -> Case:
    name, equals, typed = (part.strip() for part in _bounded(assignment).partition("="))
    if not equals:
        raise InputError(f"{assignment[:60]!r} is no attribute: give it as name=value, such as axis=0")
    declared = [attribute.name for attribute in entry.signature.attributes] if entry.signature else []
    # Tiling reads attributes by position, so a test may call them anything.
    names = [*declared[: len(case.attributes)], *(found.name for found in case.attributes[len(declared) :])]
    for position, known in enumerate(names):
        if loosely(known) == loosely(name):
            return with_attribute(case, position, _parse_value(typed, case.attributes[position].value, name))
    ports = entry.signature.inputs if entry.signature else ()
    given = zip(entry.input_names(case), case.inputs, strict=True)
    valued = {known for known, tensor in given if tensor.values is not None}
    constants = {
        port: one.name for port, one in enumerate(ports) if port in entry.constant_inputs or one.name in valued
    }
    for port, known in constants.items():
        if loosely(known) == loosely(name):
            case = with_count(entry, case, port, 1)
            for position in _positions(entry, case, port):
                values = _parse_value(typed, case.inputs[position].values or (), name)
                case = with_values(case, position, cast(tuple[float, ...], values))
            return case
    choices = ", ".join([*names, *constants.values()]) or "none"
    raise InputError(f"{entry.op_type} has no attribute or constant input {name[:60]!r}; it has {choices}")


def _parse_value(typed: str, usual: Value, name: str) -> Value:
    """Read as the type of the usual value."""
    if isinstance(usual, str):
        return typed.strip("\"'")
    if isinstance(usual, tuple):
        items = filter(None, re.split(r"[\s,，]+", typed.strip(_BRACKETS)))
        return tuple(_parse_value(item, usual[0] if usual else 0, name) for item in items)
    try:
        if isinstance(usual, bool):
            return {"true": True, "1": True, "false": False, "0": False}[typed.lower()]
        number = float(typed) if isinstance(usual, float) else int(typed)
    except (KeyError, ValueError):
        raise InputError(f"{name}={typed[:60]} is not like its usual value, {json.dumps(usual)}") from None
    if isinstance(number, int) and not -(2**63) <= number < 2**63:
        raise InputError(f"{name}={typed[:60]} does not fit in 64 bits")
    return number
