"""Runs an operator's tiling for a person or a model: on one input that they typed, or on all of the probe's."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from bot.errors import InputError
from bot.operators.dtypes import dtype_named
from bot.operators.operator import Operator
from bot.operators.prototypes import loosely
from bot.operators.signature import Value
from bot.probe.case import Case, Dims
from bot.probe.chips import Chip, adjusted, required_chip
from bot.probe.entries import TilingEntry
from bot.probe.findings.investigation import Investigation, investigations
from bot.probe.findings.troubles import Trouble
from bot.probe.findings.witness import described
from bot.probe.findings.wording import summary
from bot.probe.inputs.baselines import Baseline
from bot.probe.inputs.boundaries import Probe, with_attribute, with_values
from bot.probe.inputs.invented import dtype_rows, invented_cases, ports_on, with_dtypes
from bot.probe.inputs.reshaping import inferred, reshaped
from bot.probe.outcome import Outcome
from bot.probe.sdk.tensors import MAX_RANK
from bot.text import Text

_SEPARATORS = re.compile(r"[\s,;xX×*，、]+")
_BRACKETS = "[](){}（）【】 \t"
_MAX_TYPED = 2000


class Run(NamedTuple):
    op_type: str
    path: str
    """The file that registers the tiling."""
    input: str
    """The whole input in words, with what was filled in from the operator's tests or definition."""
    outcome: Outcome
    troubles: list[Trouble]
    caveat: Text | None
    """Set if the interpreter gets one of the operator's unit tests wrong."""

    @property
    def summary(self) -> Text:
        return summary(self.outcome, self.troubles)

    @property
    def is_proof(self) -> bool:
        return self.caveat is None and self.outcome.is_certain


def run_once(
    operator: Operator,
    shapes: Sequence[str] = (),
    dtypes: Sequence[str] = (),
    attributes: Sequence[str] = (),
    chip: str | None = None,
) -> list[Run]:
    """One run for each tiling entry of the operator, or for those that serve `chip`.

    `shapes` (`2,3,0`; `[]` for a scalar) and `dtypes` go to the inputs that carry data, in order. One shape also goes
    to the inputs that usually share the first one's. `attributes` are `name=value`, and may name a constant input.
    """
    runs = []
    for investigation in _chosen(operator, chip):
        entry = investigation.entry
        usual = _starting_point(investigation, _profile(entry, chip), [parse_shape(shape) for shape in shapes[:1]])
        case = _with_shapes(usual.case, [parse_shape(shape) for shape in shapes])
        case = _with_dtypes(entry, case, [_parse_dtype(dtype) for dtype in dtypes])
        for assignment in attributes:
            case = _with_setting(entry, case, assignment)
        case = inferred(entry, case) or case
        is_huge = any(tensor.size >= 2**30 for tensor in (*case.inputs, *case.outputs))
        probe = Probe(case, "empty" if case.is_empty else "huge" if is_huge else "resized", usual)
        trial = investigation.attempt(probe)
        runs.append(_run(investigation, case, trial.outcome, trial.troubles))
    return runs


def run_all(operator: Operator, chip: str | None = None) -> list[Run]:
    """The runs behind a review. For an entry that accepts no input, the inputs that were tried."""
    runs = []
    for found in _chosen(operator, chip):
        tried = [(trial.probe.case, trial.outcome, trial.troubles) for trial in found.trials]
        tried = tried or [(refused.case, refused.outcome, []) for refused in found.baselines.refused]
        wanted = (one for one in tried if chip is None or one[0].chip.architecture == required_chip(chip).architecture)
        runs += [_run(found, *one) for one in wanted]
    if not runs:
        raise InputError(f"{operator.name} has no unit test or definition that tells its inputs")
    return runs


def _run(investigation: Investigation, case: Case, outcome: Outcome, troubles: list[Trouble]) -> Run:
    entry = investigation.entry
    return Run(entry.op_type, entry.path, described(entry, case), outcome, troubles, investigation.mistrust)


def _chosen(operator: Operator, chip: str | None) -> list[Investigation]:
    found = investigations(operator)
    if not found:
        raise InputError(f"{operator.root or '.'} registers no tiling function with IMPL_OP_OPTILING")
    if chip is None:
        return found
    wanted = required_chip(chip).architecture
    serving = [one for one in found if any(served.architecture == wanted for served in one.entry.chips)]
    if not serving:
        served = sorted({served.name for one in found for served in one.entry.chips})
        raise InputError(f"{operator.name} has no tiling for {chip}; it has one for {', '.join(served)}")
    return serving


def _profile(entry: TilingEntry, chip: str | None) -> Chip:
    return adjusted(required_chip(chip), entry.operator.settings.chips) if chip else entry.chips[0]


def _starting_point(investigation: Investigation, chip: Chip, first: list[Dims]) -> Baseline:
    """An input that the operator accepts, of the wanted rank if there is one, to supply what was not typed."""
    entry, found = investigation.entry, investigation.baselines
    known = [one for one in (*found.accepted, *found.refused) if one.case.chip.architecture == chip.architecture]
    ranks = [len(shape) for shape in first]
    fitting = [one for one in known if [len(tensor.shape) for tensor in one.case.data_inputs[:1]] == ranks]
    case = next((one.case for one in (*fitting, *known)), None) or next(invented_cases(entry, chip), None)
    if case is None:
        raise InputError(f"{entry.op_type} has no unit test or definition that tells its inputs")
    return Baseline(replace(case, chip=chip), entry.run(replace(case, chip=chip)), is_tested=True)


def parse_shape(typed: str) -> Dims:
    sizes = [size for size in _SEPARATORS.split(typed[:_MAX_TYPED].strip(_BRACKETS)) if size]
    if len(sizes) > MAX_RANK or not all(re.fullmatch(r"[0-9]{1,19}", size) and int(size) < 2**63 for size in sizes):
        raise InputError(f"{typed[:60]!r} is no shape: give up to {MAX_RANK} sizes from 0 to 2^63 - 1, such as 2,3,0")
    return tuple(map(int, sizes))


def _parse_dtype(typed: str) -> str:
    dtype = dtype_named(typed.strip())
    if dtype is None:
        raise InputError(f"{typed[:60]!r} is no dtype: give one such as float32, bfloat16 or int64")
    return dtype


def _data_positions(case: Case, given: int, what: str) -> list[int]:
    positions = [index for index, tensor in enumerate(case.inputs) if tensor.values is None]
    if given > len(positions):
        raise InputError(f"{given} {what} were given, but the inputs that carry data number {len(positions)}")
    return positions


def _with_shapes(case: Case, shapes: list[Dims]) -> Case:
    positions = _data_positions(case, len(shapes), "shapes")
    if shapes:
        case = reshaped(case, case.inputs[positions[0]].shape, shapes[0])
    inputs = [*case.inputs]
    for position, shape in zip(positions, shapes, strict=False):
        inputs[position] = inputs[position]._replace(shape=shape, origin=None)
    return replace(case, inputs=tuple(inputs))


def _with_dtypes(entry: TilingEntry, case: Case, dtypes: list[str]) -> Case:
    """Prefers a combination from the definition, which also settles the outputs and the other inputs."""
    positions = _data_positions(case, len(dtypes), "dtypes")[: len(dtypes)]
    if [case.inputs[position].dtype for position in positions] == dtypes:
        return case
    ports = ports_on(entry.signature, case.chip) if entry.signature else None
    for row in dtype_rows(ports) if ports else ():
        typed = ports and with_dtypes(case, row, ports)
        if typed and [typed.inputs[position].dtype for position in positions] == dtypes:
            return typed
    tensors = [
        tensor._replace(dtype=dtypes[0]) if tensor.dtype == case.dtype and tensor.values is None else tensor
        for tensor in (*case.inputs, *case.outputs)
    ]
    for position, dtype in zip(positions, dtypes, strict=True):
        tensors[position] = tensors[position]._replace(dtype=dtype)
    return replace(case, inputs=tuple(tensors[: len(case.inputs)]), outputs=tuple(tensors[len(case.inputs) :]))


def _with_setting(entry: TilingEntry, case: Case, assignment: str) -> Case:
    name, equals, typed = (part.strip() for part in assignment[:_MAX_TYPED].partition("="))
    if not equals:
        raise InputError(f"{assignment[:60]!r} is no attribute: give it as name=value, such as axis=0")
    declared = [attribute.name for attribute in entry.signature.attributes] if entry.signature else []
    # Tiling reads attributes by position, so a test may call them anything.
    names = [*declared[: len(case.attributes)], *(found.name for found in case.attributes[len(declared) :])]
    for position, known in enumerate(names):
        if loosely(known) == loosely(name):
            return with_attribute(case, position, _parse_value(typed, case.attributes[position].value, name))
    constants = {known: index for index, known in enumerate(entry.input_names(case)) if case.inputs[index].values}
    for known, position in constants.items():
        if loosely(known) == loosely(name):
            values = _parse_value(typed, case.inputs[position].values or (), name)
            return with_values(case, position, cast(tuple[float, ...], values))
    choices = ", ".join([*names, *constants]) or "none"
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
