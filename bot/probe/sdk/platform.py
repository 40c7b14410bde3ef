"""What tiling code can ask about the chip."""

from bot.probe.chips import Chip
from bot.probe.cpp.library import Call, Library, Native, NativeType, method
from bot.probe.cpp.machine import Site
from bot.probe.cpp.types import NOTHING, TRUE, UINT32, UINT64, truth
from bot.probe.cpp.values import Int, Value
from bot.probe.sdk.enums import MEMORIES, NPU_ARCH, SOC_NUMBERS, SOC_VERSION

PLATFORM = Library()
_SYSTEM_WORKSPACE = 16 * 2**20
_SIMT_THREADS = 2048


class Platform(Native):
    """Both `fe::PlatFormInfos` and the `PlatformAscendC` that wraps it."""

    def __init__(self, chip: Chip) -> None:
        self.chip = chip

    @method("GetCoreNumAiv", "GetCoreNum")
    def vector_cores(self, call: Call) -> Int:
        return Int(self.chip.vector_cores, UINT32)

    @method("GetCoreNumAic")
    def cube_cores(self, call: Call) -> Int:
        return Int(self.chip.cube_cores, UINT32)

    @method("GetCoreNumByType")
    def cores_of(self, call: Call, kind: str) -> Int:
        return self.vector_cores(call) if kind.startswith("Vector") else self.cube_cores(call)

    @method("GetCoreMemSize", "GetLocalMemSize")
    def memory_size(self, call: Call, memory: Int, size: Value) -> Value:
        chip = self.chip
        sizes = (chip.l0_bytes, chip.l0_bytes, chip.l0c_bytes, chip.l1_bytes, chip.l2_bytes, chip.ub_bytes)
        call.write(1, Int(dict(zip(range(len(MEMORIES)), sizes, strict=True))[memory.number], UINT64))
        return NOTHING

    @method("GetSocVersion")
    def soc_version(self, call: Call) -> Int:
        return Int(SOC_NUMBERS[self.chip.name.upper()], SOC_VERSION)

    @method("GetCurNpuArch")
    def architecture(self, call: Call) -> Int:
        return Int(self.chip.architecture, NPU_ARCH)

    @method("GetLibApiWorkSpaceSize")
    def system_workspace(self, call: Call) -> Int:
        return Int(_SYSTEM_WORKSPACE, UINT32)

    @method("GetVecRegLen")
    def vector_register_bytes(self, call: Call) -> Int:
        return Int(self.chip.vector_register_bytes, UINT32)

    @method("GetPlatformRes", "GetPlatformResWithLock")
    def resource(self, call: Call, section: str, name: str, result: Value) -> Value:
        short_name = "Ascend" + self.chip.name.removeprefix("ascend").upper()
        call.write(2, {"Short_SoC_version": short_name, "NpuArch": str(self.chip.architecture)}[name])
        return TRUE

    @method("CalcTschBlockDim", "CalcTschNumBlocks")
    def scheduled_blocks(self, call: Call, slices: Int, cube_cores: Int, vector_cores: Int) -> Int:
        if not 0 < cube_cores.number <= vector_cores.number:
            return slices
        return Int(-(-slices.number // (vector_cores.number // cube_cores.number)), UINT32, slices.history)


def platform_at(at: Site) -> Platform:
    """That of the current run."""
    platform: Platform = at.machine.statics[Platform]
    return platform


PLATFORM.add_type(NativeType("PlatformAscendC", Platform, lambda at, *info: platform_at(at)))
PLATFORM.functions["PlatformAscendCManager::GetInstance"] = lambda call, *name: platform_at(call.at)
PLATFORM.functions["GetSimtMaxThreadNum"] = lambda call, context: Int(_SIMT_THREADS, UINT32)
PLATFORM.functions["IsRegbaseSocVersion"] = lambda call, context: truth(platform_at(call.at).chip.is_register_based)

_FIGURES = {
    "GetUbBlockSize": "block_bytes",
    "GetVRegSize": "vector_register_bytes",
    "GetCacheLineSize": "cache_line_bytes",
    "GetAivCoreNum": "vector_cores",
    "GetAicCoreNum": "cube_cores",
    "GetUbSize": "ub_bytes",
}


@PLATFORM.function(*_FIGURES)
def _figure(call: Call, context: Value) -> Int:
    return Int(getattr(platform_at(call.at).chip, _FIGURES[call.name]), UINT32)
