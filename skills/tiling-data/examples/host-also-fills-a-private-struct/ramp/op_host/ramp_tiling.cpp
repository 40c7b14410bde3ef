#include "../op_kernel/ramp_tiling_data.h"

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    RampData data = Plan(sortContext->GetTilingData<SortData>());
    Save(context, data);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
