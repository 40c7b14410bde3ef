ge::graphStatus TileRamp(gert::TilingContext* context)
{
    context->SetTilingKey((IsWide(context) ? 200 : 100) + (IsHalf(context) ? 2 : 1));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
