#include "../op_kernel/ramp_tiling_data.h"

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    auto* data = context->GetTilingData<RampData>();
    data->rows = CountRows(context);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
