ge::graphStatus TileRamp(gert::TilingContext* context)
{
    context->SetBlockDim(CountCores(context));
    context->SetScheduleMode(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
