"""A model of the unit tests' harness, which records each case instead of running it."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from bot.operators.signature import Value as AttributeValue
from bot.probe.case import Attribute, Case, Dims, Tensor
from bot.probe.chips import CHIPS, Chip, chip_named
from bot.probe.cpp.library import Call, Library, Native, NativeType, items_of, method, numbers
from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import AUTO, BOOL, NOTHING, Array, Compound, Reinterpreted, temporary
from bot.probe.cpp.values import Braces, Cell, Int, Pointer, Real, Unknown, Value
from bot.probe.sdk.enums import DTYPE_NAMES, FORMAT_NAMES
from bot.probe.sdk.tensors import STORAGE_SHAPE, Shape, StorageShape

HARNESS = Library()
_MAX_CONSTANT_VALUES = 4096
_DEFAULT_CORES, _DEFAULT_UB_BYTES = 64, 262144
_HARDWARE = {
    "CORE_NUM": ("vector_cores", "cube_cores"),
    "cube_core_cnt": ("cube_cores",),
    "vector_core_cnt": ("vector_cores",),
    "UB_SIZE": ("ub_bytes",),
    "L1_SIZE": ("l1_bytes",),
    "L2_SIZE": ("l2_bytes",),
    "L0C_SIZE": ("l0c_bytes",),
}


@dataclass
class Recorded:
    """One call of the tiling by a test, and what the test expects of it."""

    op_type: str
    case: Case
    compile_info: Value
    """None where the test runs `TilingParse`."""
    succeeds: bool | None = None
    key: int | None = None


class Bench:
    """The state of one test."""

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.op_type = ""
        self.is_parsed = False
        self.is_chip_named = chip.is_register_based
        self.recorded: list[Recorded] = []
        self.parameter: Value = NOTHING
        self.constants: dict[int, tuple[float, ...]] = {}


def _bench(at: Site) -> Bench:
    bench: Bench = at.machine.statics[Bench]
    return bench


class _Result(Unknown):
    """Something that the tiling will produce. Comparing it tells what the test expects."""

    def __init__(self, recorded: Recorded, part: Literal["status", "success", "key"]) -> None:
        super().__init__("the result of the tiling")
        self.recorded = recorded
        self.part = part

    def expect(self, expected: Value) -> None:
        if type(expected) is Int and self.part == "key":
            self.recorded.key = expected.number % 2**64
        elif type(expected) is Int:
            self.recorded.succeeds = bool(expected.number) == (self.part == "success")


@HARNESS.function("EXPECT_EQ", "ASSERT_EQ")
def _expect_equal(call: Call, first: Value, second: Value) -> Value:
    for result, expected in ((first, second), (second, first)):
        if type(result) is _Result:
            result.expect(expected)
    return NOTHING


@HARNESS.function("EXPECT_TRUE", "ASSERT_TRUE", "EXPECT_FALSE", "ASSERT_FALSE")
def _expect_truth(call: Call, value: Value) -> Value:
    if type(value) is _Result and value.part == "success" and call.at.node.text and b"=" not in call.at.node.text:
        value.expect(Int(call.name.endswith("TRUE"), BOOL))
    return NOTHING


HARNESS.functions |= dict.fromkeys(
    (f"{verb}_{test}" for verb in ("EXPECT", "ASSERT") for test in ("NE", "GT", "GE", "LT", "LE", "STREQ", "FLOAT_EQ")),
    lambda call, *values: NOTHING,
)
HARNESS.functions["GetParam"] = lambda call: _bench(call.at).parameter
HARNESS.functions["AnyValue::CreateFrom"] = lambda call, value: call.template_type.convert(value, call.at)
HARNESS.add_type(AUTO, "AnyValue")


class _Made(Native):
    """A piece of a case, under construction."""

    def __init__(self, content: Value) -> None:
        self.content = content


def _target(value: Value) -> Value:
    return value.rest()[0].value if type(value) is Pointer and value.cells else value


def _dims(shape: Shape) -> Dims:
    return tuple(numbers(shape.dims))


def _tensor(shapes: Value, dtype: Int, format: Int, values: tuple[float, ...] | None = None) -> Tensor:
    shapes = StorageShape(shapes, shapes) if type(shapes) is Shape else shapes
    origin, storage = _dims(shapes.origin.value), _dims(shapes.storage.value)
    return Tensor(
        storage, DTYPE_NAMES[dtype.number], FORMAT_NAMES[format.number], values, None if origin == storage else origin
    )


def _constant(address: Value) -> tuple[float, ...]:
    address = address.original if type(address) is Reinterpreted else address
    cells = address.elements() if type(address) is Array else address.rest()
    return tuple(cell.value.number for cell in cells[:_MAX_CONSTANT_VALUES])


def _make_tensor(at: Site, *parts: Value) -> _Made:
    # Braces around one description copy it.
    shapes, dtype, format, *constant = parts[0].items if len(parts) == 1 else parts
    has_values = len(constant) == 2 and constant[0].number and getattr(constant[1], "cells", True)
    return _Made(
        _tensor(STORAGE_SHAPE.convert(shapes, at), dtype, format, _constant(constant[1]) if has_values else None)
    )


def _plain(value: Value) -> AttributeValue:
    if type(value) is Int:
        return bool(value.number) if value.type is BOOL else value.number
    if type(value) is Real:
        return value.number
    return value if type(value) is str else tuple(map(_plain, items_of(value)))


def _attribute(value: Value) -> Attribute:
    if type(value) is _Made:
        return Attribute(*value.content)
    name, content = items_of(value)
    return Attribute(name, _plain(content))


_TENSOR = NativeType("TensorDescription", _Made, _make_tensor)
HARNESS.add_type(_TENSOR)
HARNESS.add_type(NativeType("OpAttr", _Made, lambda at, name, value: _Made((name, _plain(value)))))


def _is_list(value: Value) -> bool:
    return type(value) is Braces or (isinstance(value, Compound) and type(value) is not Array)


def _make_parameters(at: Site, op_type: str, inputs: Value, outputs: Value, *rest: Value) -> _Made:
    """After the tensors: [attributes] [input counts, output counts] [compile info [chip] [cores [UB size]]]."""
    lists = [items_of(value) for value in rest if _is_list(value)]
    compile_info, *hardware = [value for value in rest if not _is_list(value)] or [None]
    chip = _bench(at).chip
    if hardware and type(hardware[0]) is str:
        chip = chip_named(hardware.pop(0)) or chip
    cores, ub_bytes, *_ = (*numbers(hardware), *(_DEFAULT_CORES, _DEFAULT_UB_BYTES)[len(hardware) :])
    counts = [tuple(numbers(listed)) for listed in lists[-2:]] if len(lists) > 1 else [(), ()]
    case = Case(
        inputs=tuple(_TENSOR.convert(tensor, at).content for tensor in items_of(inputs)),
        outputs=tuple(_TENSOR.convert(tensor, at).content for tensor in items_of(outputs)),
        attributes=tuple(map(_attribute, lists[0])) if len(lists) % 2 else (),
        input_counts=counts[0],
        output_counts=counts[1],
        chip=replace(chip, vector_cores=cores, cube_cores=cores, ub_bytes=ub_bytes),
    )
    return _Made(Recorded(op_type, case, _target(compile_info) or NOTHING))


HARNESS.add_type(NativeType("TilingContextPara", _Made, _make_parameters))


def _record(call: Call, recorded: Recorded) -> Recorded:
    _bench(call.at).recorded.append(fresh := replace(recorded))
    return fresh


@HARNESS.function("ExecuteTestCase", "ExecuteTestCaseForEle")
def _execute_test(call: Call, parameters: _Made, status: Value = None, *expected: Value) -> Value:
    recorded = _record(call, parameters.content)
    recorded.succeeds = type(status) is Int and status.number == 0
    if call.name.endswith("ForEle"):
        expected = expected[1:] if expected[0].number else ()
    if expected and recorded.succeeds:
        _Result(recorded, "key").expect(expected[0])
    return NOTHING


class _TilingInfo(Native):
    def __init__(self) -> None:
        self.key: Value = NOTHING

    def member(self, name: str, at: Site) -> Cell | None:
        return temporary(self.key) if name == "tilingKey" else None


HARNESS.add_type(NativeType("TilingInfo", _TilingInfo, lambda at: _TilingInfo()))


@HARNESS.function("ExecuteTiling")
def _execute_tiling(call: Call, parameters: _Made, info: _TilingInfo) -> Value:
    recorded = _record(call, parameters.content)
    info.key = _Result(recorded, "key")
    return _Result(recorded, "success")


@HARNESS.function("SetConstInput")
def _set_constant(call: Call, index: Int, dtype: Int, values: Value, count: Int, *tensors: Value) -> Value:
    """Tests each carry their own copy of this helper, which lays a tensor out in raw memory."""
    _bench(call.at).constants[index.number] = _constant(values)[: count.number]
    return NOTHING


@HARNESS.function("GetPlatFormInfos")
def _read_hardware(call: Call, description: str, *tables: Value) -> Value:
    bench = _bench(call.at)
    for key, names in _HARDWARE.items():
        if found := re.search(rf'"{key}"\s*:\s*"?(\d+)', description):
            bench.chip = replace(bench.chip, **dict.fromkeys(names, int(found[1])))  # type: ignore[arg-type]
    if len(tables) > 3 and (found := re.search(r'"socVersion"\s*:\s*"(\w+)', description)):
        _name_chip(bench, found[1])
    return NOTHING


def _name_chip(bench: Bench, name: str) -> None:
    by_architecture = (chip for chip in CHIPS.values() if str(chip.architecture) == name)
    if named := chip_named(name) or next(by_architecture, None):
        bench.is_chip_named = True
        bench.chip = replace(
            bench.chip, name=named.name, architecture=named.architecture, cache_line_bytes=named.cache_line_bytes
        )


class _Faker(Native):
    """`TilingContextFaker`, the holder that it builds, and the context and platform in that."""

    def __init__(self) -> None:
        self._given: dict[str, list[Value]] = {}
        self._descriptions: dict[tuple[str, int], tuple[Int, Int]] = {}
        self.recorded: Recorded | None = None

    def call_other(self, call: Call, arguments: list[Cell]) -> Value:
        self._given[call.name] = [argument.value for argument in arguments]
        return self

    @method("NodeInputTd", "NodeOutputTd")
    def describe(self, call: Call, index: Int, dtype: Int, origin_format: Int, format: Int) -> "_Faker":
        self._descriptions[call.name, index.number] = dtype, format
        return self

    @method("SetPlatformRes")
    def set_resource(self, call: Call, section: str, table: Value) -> Value:
        for entry in items_of(table) if section == "version" else ():
            _name_chip(_bench(call.at), items_of(entry)[1])
        return NOTHING

    @method("GetTilingKey")
    def key(self, call: Call) -> Value:
        return _Result(self.recorded, "key") if self.recorded else NOTHING

    def case(self, bench: Bench) -> Case:
        given = self._given
        if "InputTensors" in given or ("ConstInput" in given and not bench.constants):
            raise ValueError("constants in raw memory")
        shapes = [_target(shape) for shape in items_of(given["InputShapes"][0])]
        results = [_target(shape) for shape in items_of(given["OutputShapes"][0])]
        counts, *output_counts = [numbers(items_of(listed)) for listed in given.get("IrInstanceNum", ())] or [[]]
        if not output_counts and len(counts) < (declared := given["NodeIoNum"][0].number):
            counts = [1] * declared
        # The n-th description is that of the n-th declared input that has any tensors.
        owners = [owner for owner, count in enumerate(filter(None, counts)) for _ in range(min(count, 256))]
        present = [(shape, owner) for shape, owner in zip(shapes, owners, strict=False) if type(shape) is not Pointer]
        absent = {index for index, shape in enumerate(shapes) if type(shape) is Pointer}
        return Case(
            inputs=tuple(
                _tensor(shape, *self._descriptions["NodeInputTd", owner], bench.constants.get(owner))
                for shape, owner in present
            ),
            outputs=tuple(
                _tensor(shape, *self._descriptions["NodeOutputTd", index]) for index, shape in enumerate(results)
            ),
            attributes=tuple(map(_attribute, items_of(given.get("NodeAttrs", [Braces([])])[0]))),
            input_counts=tuple(0 if index in absent else count for index, count in enumerate(counts)),
            output_counts=tuple(output_counts[0]) if output_counts else (),
            deterministic=any(
                type(flag) is not Pointer and getattr(flag, "number", 1) for flag in given.get("DeterministicInfo", ())
            ),
            chip=bench.chip,
        )

    @property
    def compile_info(self) -> Value:
        return _target(self._given.get("CompileInfo", [NOTHING])[0])


class _Registered(Native):
    """The registry of operators, its entry for one, and the functions in that."""

    def __init__(self, function: str = "") -> None:
        self._function = function

    @method("GetOpImpl")
    def entry(self, call: Call, op_type: str) -> "_Registered":
        _bench(call.at).op_type = op_type
        return self

    @method("GetSpaceRegistry")
    def registry(self, call: Call) -> "_Registered":
        return self

    def member(self, name: str, at: Site) -> Cell:
        return temporary(_Registered(name))

    def call_other(self, call: Call, arguments: list[Cell]) -> Value:
        return _Registered(call.name).invoke(call, arguments)

    def invoke(self, call: Call, arguments: list[Cell]) -> Value:
        return call.run(_Registered._run, arguments, self)

    def _run(self, call: Call, faker: _Faker) -> Value:
        bench = _bench(call.at)
        bench.is_parsed |= self._function == "tiling_parse"
        if self._function != "tiling":
            return Int(0, BOOL)
        if not bench.is_chip_named:
            # A platform without a version counts as the first chip.
            _name_chip(bench, "ascend910")
        recorded = Recorded(bench.op_type, faker.case(bench), None if bench.is_parsed else faker.compile_info)
        faker.recorded = _record(call, recorded)
        return _Result(faker.recorded, "status")


for _name in ("TilingContextFaker", "KernelRunContextFaker", "TilingParseContextFaker", "PlatFormInfos"):
    HARNESS.add_type(NativeType(_name, _Faker, lambda at: _Faker()))
HARNESS.functions |= dict.fromkeys(
    ("OpImplRegistry::GetInstance", "DefaultOpImplSpaceRegistryV2::GetInstance"), lambda call: _Registered()
)
