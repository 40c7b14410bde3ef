"""Inputs made up from an operator's definition, for when it has no tests or they do not cover a dtype."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.operators.proto import proto_of
from bot.operators.signature import Attribute as Declared
from bot.operators.signature import Parameter, Ports, Signature, Value
from bot.probe.case import Attribute, Case, Dims, Tensor
from bot.probe.chips import Chip, chip_named
from bot.probe.entries import TilingEntry

_SHAPES: tuple[Dims, ...] = ((96, 160), (1536,), (4, 24, 160), (2, 16, 24, 40), (2, 16, 8, 24, 40))
_SCALAR_NAME = re.compile(r"value|scalar|min|max|alpha|lr|beta\d?(?:_power)?|eps(?:ilon)?|momentum|rho|l[12]|step")
_PLAIN_VALUES: dict[str, Value] = {
    "Int": 1,
    "Float": 1.0,
    "Bool": False,
    "String": "",
    "ListInt": (1,),
    "ListFloat": (1.0,),
}


def ports_on(signature: Signature, chip: Chip) -> Ports:
    return next(
        (ports for name, ports in signature.chips.items() if getattr(chip_named(name), "name", "") == chip.name),
        signature,
    )


def dtype_rows(ports: Ports) -> list[tuple[str, ...]]:
    """Each legal combination of dtypes, with one entry for each input and then each output."""
    lists = [parameter.dtypes or () for parameter in ports.parameters]
    if not lists or not all(lists):
        return []
    rows = (tuple(dtypes[row % len(dtypes)] for dtypes in lists) for row in range(max(map(len, lists))))
    return list(dict.fromkeys(rows))


def invented_cases(entry: TilingEntry, chip: Chip) -> Iterator[Case]:
    """Guesses, likeliest first. Only running them tells whether the operator takes them."""
    signature = entry.signature
    if signature is None:
        return
    ports = ports_on(signature, chip)
    rows = dtype_rows(ports)
    attributes = tuple(Attribute(declared.name, _default(entry, declared)) for declared in signature.attributes)
    for shape in _SHAPES if rows else ():
        tensors = [
            _tensor(parameter, shape, dtype, parameter is ports.parameters[0])
            for parameter, dtype in zip(ports.parameters, rows[0], strict=True)
        ]
        given = list(zip(ports.inputs, tensors, strict=False))
        yield Case(
            inputs=tuple(tensor for parameter, tensor in given if parameter.presence != "optional"),
            outputs=tuple(tensors[len(ports.inputs) :]),
            input_counts=tuple(int(parameter.presence != "optional") for parameter in ports.inputs),
            attributes=attributes,
            chip=chip,
        )


def _tensor(parameter: Parameter, shape: Dims, dtype: str, is_first: bool) -> Tensor:
    format = parameter.formats[0] if parameter.formats else "ND"
    if parameter.value_dependent:
        return Tensor((1,), dtype, format, values=(0 if "axis" in parameter.name or "dim" in parameter.name else 1,))
    return Tensor((1,) if _SCALAR_NAME.fullmatch(parameter.name) and not is_first else shape, dtype, format)


def _default(entry: TilingEntry, declared: Declared) -> Value:
    if declared.default is None and not declared.required:
        proto = proto_of(entry.operator, entry.op_type)
        declared = (proto and proto.signature.attribute(declared.name)) or declared
    value = _PLAIN_VALUES.get(declared.type, ()) if declared.default is None else declared.default
    return float(value) if declared.type == "Float" and isinstance(value, int) else value


def with_dtypes(case: Case, row: Sequence[str], ports: Ports) -> Case | None:
    """The case with another of the definition's combinations; None if its tensors do not line up with that."""
    counts = (*(case.input_counts or [1] * len(case.inputs)), *[0] * len(ports.inputs))[: len(ports.inputs)]
    counts += (*(case.output_counts or [1] * len(case.outputs)), *[0] * len(ports.outputs))[: len(ports.outputs)]
    dtypes = [dtype for dtype, count in zip(row, counts, strict=True) for _ in range(count)]
    if len(dtypes) != len(case.inputs) + len(case.outputs):
        return None
    tensors = [
        tensor._replace(dtype=dtype) for tensor, dtype in zip((*case.inputs, *case.outputs), dtypes, strict=True)
    ]
    return replace(case, inputs=tuple(tensors[: len(case.inputs)]), outputs=tuple(tensors[len(case.inputs) :]))
