ge::graphStatus TileRamp(gert::TilingContext* context)
{
    if (IsWide(context)) {
        return TileSlope(context);
    }
    context->SetTilingKey(1);
    context->SetBlockDim(CountCores(context));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
