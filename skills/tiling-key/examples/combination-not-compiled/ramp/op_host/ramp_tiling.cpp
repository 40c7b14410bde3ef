#include "../op_kernel/ramp_tiling_key.h"

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    if (IsTiny(context)) {
        context->SetTilingKey(GET_TPL_TILING_KEY(MODE_TINY, true)); // expect: tiling-key-not-instantiated
    } else {
        ASCENDC_TPL_SEL_PARAM(context, MODE_WIDE, IsLong(context));
    }
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
