"""The contexts that the framework passes to tiling and to shape inference."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.probe.case import Case, Tensor
from bot.probe.cpp.library import Call, Native, method
from bot.probe.cpp.machine import Place, Site
from bot.probe.cpp.types import INT, UINT32, UINT64, OpaqueType, cells_of, pointer_to
from bot.probe.cpp.values import NULL, Cell, Int, Pointer, Value
from bot.probe.sdk.buffers import CompileInfo, TilingBuffer
from bot.probe.sdk.enums import SUCCESS
from bot.probe.sdk.platform import Platform
from bot.probe.sdk.tensors import Attributes, Shape, TensorView

_LOOKUPS = [f"Get{kind}Input" for kind in ("", "Optional", "Required", "Dynamic")] + ["GetOutput"]


class Setting(NamedTuple):
    """A value that the code gave to the framework, and where."""

    value: Value
    place: Place


class _Instances(Native):
    """`gert::AnchorInstanceInfo`: the tensors of one declared input or output."""

    def __init__(self, start: int, count: int) -> None:
        self.start = start
        self.count = count

    @method("GetInstanceNum")
    def instance_count(self, call: Call) -> Int:
        return Int(self.count, UINT64)

    @method("GetInstanceStart")
    def instance_start(self, call: Call) -> Int:
        return Int(self.start, UINT64)


class _Ports:
    def __init__(self, tensors: Sequence[Tensor], counts: Sequence[int]) -> None:
        self.tensors = tensors
        self.counts = counts or [1] * len(tensors)
        self._views: dict[int, TensorView] = {}

    def view(self, index: int) -> TensorView | None:
        if index not in self._views and 0 <= index < len(self.tensors):
            self._views[index] = TensorView(self.tensors[index])
        return self._views.get(index)

    def declared(self, index: int) -> _Instances | None:
        return _Instances(sum(self.counts[:index]), self.counts[index]) if 0 <= index < len(self.counts) else None


class NodeContext(Native):
    """What every context tells about the operator's node. It also serves as the node's `ComputeNodeInfo`."""

    def __init__(self, op_type: str, case: Case) -> None:
        self.op_type = op_type
        self.case = case
        self.inputs = _Ports(case.inputs, case.input_counts)
        self.outputs = _Ports(case.outputs, case.output_counts)
        self.delegate: str | None = None
        """The first code without a model that was handed this context."""

    def escape(self, receiver: str, at: Site) -> None:
        self.delegate = self.delegate or receiver
        at.assume(f"the context is handed to `{receiver}`, which is not modelled")

    def tensor(self, call: Call, index: Int, member: Int | None = None) -> TensorView | None:
        """`GetInput…` counts the tensors that are present; the other forms count declared inputs."""
        if call.name.startswith("GetOutput"):
            return self.outputs.view(index.number)
        if call.name.startswith("GetInput"):
            return self.inputs.view(index.number)
        instances, offset = self.inputs.declared(index.number), member.number if member else 0
        return self.inputs.view(instances.start + offset) if instances and 0 <= offset < instances.count else None

    @method(*(lookup + part for lookup in _LOOKUPS for part in ("Desc", "Tensor", "TdInfo")))
    def description(self, call: Call, *position: Int) -> Value:
        return self.tensor(call, *position) or NULL

    @method("GetNodeName", "GetNodeType")
    def name(self, call: Call) -> str:
        return self.op_type

    @method("GetAttrs")
    def attributes(self, call: Call) -> Attributes:
        return Attributes(self.case.attributes)

    @method("GetComputeNodeInfo")
    def node(self, call: Call) -> "NodeContext":
        return self

    @method("GetInputsNum", "GetComputeNodeInputNum", "GetOutputsNum", "GetComputeNodeOutputNum")
    def tensor_count(self, call: Call) -> Int:
        return Int(len(self._ports(call).tensors), UINT64)

    @method("GetIrInputsNum", "GetIrOutputsNum")
    def declared_count(self, call: Call) -> Int:
        return Int(len(self._ports(call).counts), UINT64)

    @method("GetInputInstanceInfo", "GetIrInputInstanceInfo", "GetOutputInstanceInfo", "GetIrOutputInstanceInfo")
    def instances(self, call: Call, index: Int) -> Value:
        return self._ports(call).declared(index.number) or NULL

    def _ports(self, call: Call) -> _Ports:
        return self.inputs if "Input" in call.name else self.outputs


class TilingContext(NodeContext):
    """Also the `TilingParseContext`, which offers a part of the same."""

    type = OpaqueType("TilingContext")

    def __init__(self, op_type: str, case: Case, compile_info: Value) -> None:
        super().__init__(op_type, case)
        self.platform = Platform(case.chip)
        self.compile_info = CompileInfo(compile_info)
        self.buffer = TilingBuffer()
        self.key: Setting | None = None
        self.blocks: Setting | None = None
        self.workspaces: list[Cell] = []

    @method(*(lookup + "Shape" for lookup in _LOOKUPS))
    def shape(self, call: Call, *position: Int) -> Pointer:
        view = self.tensor(call, *position)
        return pointer_to(view.shapes) if view else NULL

    @method("GetPlatformInfo")
    def platform_info(self, call: Call) -> Platform:
        return self.platform

    @method("GetCompileInfo", "GetCompiledInfo")
    def compiled(self, call: Call) -> Value:
        return self.compile_info.seen_as(call.template_type, call.at)

    @method("GetRawTilingData", "GetTilingData")
    def tiling_data(self, call: Call) -> Value:
        return self.buffer.seen_as(call.template_type, call.at)

    @method("GetWorkspaceSizes")
    def workspace_sizes(self, call: Call, count: Int) -> Pointer:
        self.workspaces += cells_of(UINT64, [SUCCESS] * (min(count.number, 64) - len(self.workspaces)), call.at)
        return Pointer(self.workspaces)

    @method("GetWorkspaceNum")
    def workspace_count(self, call: Call) -> Int:
        return Int(len(self.workspaces), UINT64)

    @method("SetTilingKey")
    def set_key(self, call: Call, key: Value) -> Int:
        self.key = Setting(UINT64.convert(key, call.at), call.at.blamed())
        return SUCCESS

    @method("SetBlockDim", "SetSimdNumBlocks")
    def set_blocks(self, call: Call, blocks: Value) -> Int:
        self.blocks = Setting(UINT32.convert(blocks, call.at), call.at.blamed())
        return SUCCESS

    @method("GetTilingKey", "GetBlockDim")
    def setting(self, call: Call) -> Value:
        setting = self.key if call.name == "GetTilingKey" else self.blocks
        return setting.value if setting else Int(0, UINT64)

    @method("GetDeterministic", "GetDeterministicLevel")
    def deterministic(self, call: Call) -> Int:
        return Int(int(self.case.deterministic), INT)

    @method("InputIsView", "OptionalInputIsView", "RequiredInputIsView", "DynamicInputIsView")
    def is_view(self, call: Call, *position: Value) -> Int:
        return Int(0, INT)

    @method(
        "SetScheduleMode", "SetLocalMemorySize", "SetDynUBufSize", "SetNeedAtomic", "SetAicpuBlockDim", "SetTilingCond"
    )
    def set_other(self, call: Call, value: Value) -> Int:
        return SUCCESS


class InferShapeContext(NodeContext):
    type = OpaqueType("InferShapeContext")

    def __init__(self, op_type: str, case: Case) -> None:
        super().__init__(op_type, case)
        self.results: dict[int, Pointer] = {}

    @method(*(lookup + "Shape" for lookup in _LOOKUPS))
    def shape(self, call: Call, *position: Int) -> Pointer:
        view = self.tensor(call, *position)
        if view and call.name == "GetOutputShape":
            return self.results.setdefault(position[0].number, pointer_to(Shape()))
        return Pointer([view.shapes.origin]) if view else NULL
