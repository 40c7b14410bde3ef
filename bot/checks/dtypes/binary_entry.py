"""A binary list prebuilds a kernel for dtypes that the operator definition does not combine on that chip.

A definition's dtype lists are positional: their i-th entries form one combination. An entry of
`op_host/config/CHIP/*_binary.json` that fits none is never chosen. It is reported when it is one dtype away from a
combination that is left without a kernel, because calls with that combination then fail.

Left alone: spare entries, lists that match by width (`DtypeByte`), optional parameters, chips that the definition does
not name, and definitions whose lists cannot be resolved.
"""

from collections.abc import Iterator

from bot.checks.rule import Defect, OperatorRule
from bot.findings import Evidence
from bot.operators.binary_config import BinaryConfig, Slot, binary_configs
from bot.operators.definition import definition_of
from bot.operators.dtypes import dtype_named
from bot.operators.operator import Operator
from bot.operators.signature import Parameter, Ports, Signature
from bot.text import Text, code

# A dtype for each of some parameters, which are known by their section and position.
Combination = dict[tuple[str, int], str]


def check(operator: Operator) -> Iterator[Defect]:
    reported = set()
    for config in binary_configs(operator):
        definition = definition_of(operator, config.op_type)
        if definition and config.chip in definition.chips and '"DtypeByte"' not in config.file.text:
            for defect in _check_config(config, definition):
                if defect.subject not in reported:
                    reported.add(defect.subject)
                    yield defect


def _check_config(config: BinaryConfig, definition: Signature) -> Iterator[Defect]:
    parameters = _always_given(definition.chips[config.chip])
    lengths = {len(parameter.dtypes or ()) if parameter.positional else 0 for parameter in parameters.values()}
    if len(lengths) != 1 or 0 in lengths:
        return
    rows = [{key: (each.dtypes or ())[row] for key, each in parameters.items()} for row in range(lengths.pop())]
    built = [_combination(kernel, parameters) for kernel in config.kernels]
    unserved = [row for row in rows if all(_differences(each, row) for each in built)]
    strays = [
        (kernel, each)
        for kernel, each in zip(config.kernels, built, strict=True)
        if all(_differences(each, row) for row in rows)
    ]
    for kernel, listed in strays:
        near = [row for row in unserved if len(_differences(listed, row)) == 1]
        if near:
            key = _differences(listed, near[0])[0]
            slot = next(slot for slot in kernel if (slot.section, slot.position) == key)
            yield _defect(config, definition, slot, parameters, listed, near)


def _always_given(ports: Ports) -> dict[tuple[str, int], Parameter]:
    return {
        (section, position): parameter
        for section, parameters in (("inputs", ports.inputs), ("outputs", ports.outputs))
        for position, parameter in enumerate(parameters)
        if parameter.presence != "optional"
    }


def _combination(kernel: list[Slot], parameters: dict[tuple[str, int], Parameter]) -> Combination:
    dtypes = {(slot.section, slot.position): dtype_named(slot.field("dtype")) for slot in kernel}
    return {key: dtype for key in parameters if (dtype := dtypes.get(key))}


def _differences(listed: Combination, row: Combination) -> list[tuple[str, int]]:
    return [key for key, dtype in listed.items() if row[key] != dtype]


def _defect(
    config: BinaryConfig,
    definition: Signature,
    slot: Slot,
    parameters: dict[tuple[str, int], Parameter],
    listed: Combination,
    meant: list[Combination],
) -> Defect:
    place, chip = config.place_of(slot, "dtype"), code(config.chip)
    here, there = (
        code(", ".join(f"{parameters[key].name} {dtype}" for key, dtype in each.items()), 400)
        for each in (listed, meant[0])
    )
    declared = parameters[slot.section, slot.position]
    return Defect(
        path=place.path,
        line=place.line,
        subject=" ".join(listed.values()),
        title=Text(
            f"This kernel is prebuilt for dtypes that the definition does not combine on {chip}",
            f"该内核的数据类型组合在 {chip} 的算子定义中不存在",
        ),
        body=Text(
            f"The entry has {here}, which no call can match. The definition has {there}, and no entry builds that, "
            "so such a call finds no kernel.",
            f"该条目是 {here}，没有调用能匹配到它。算子定义中有 {there}，"
            "却没有条目为其编译内核，这样的调用将找不到内核。",
        ),
        advice=Text(
            f"Give {code(slot.name)} the same dtype in the entry and in the definition.",
            f"请让 {code(slot.name)} 在该条目和算子定义中的数据类型一致。",
        ),
        evidence=(
            Evidence(
                definition.path,
                declared.dtypes_line,
                Text(f"the dtypes of {code(declared.name)}", f"{code(declared.name)} 的数据类型"),
            ),
        ),
    )


RULE = OperatorRule(
    id="binary-dtypes-differ", category="dtype-drift", priority="P1", check=check, roles=("config", "definition")
)
