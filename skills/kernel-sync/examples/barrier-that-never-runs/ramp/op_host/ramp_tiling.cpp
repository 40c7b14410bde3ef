ge::graphStatus TileRamp(gert::TilingContext* context)
{
    context->SetBlockDim(CountCores(context));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
