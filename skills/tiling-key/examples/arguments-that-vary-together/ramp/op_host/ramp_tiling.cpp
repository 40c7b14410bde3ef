#include "../op_kernel/ramp_tiling_key.h"

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    uint32_t mode = MODE_TINY;
    bool isLong = false;
    if (!IsTiny(context)) {
        mode = MODE_WIDE;
        isLong = true;
    }
    context->SetTilingKey(GET_TPL_TILING_KEY(mode, isLong));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
