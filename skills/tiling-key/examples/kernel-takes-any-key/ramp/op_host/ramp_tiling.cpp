ge::graphStatus TileRamp(gert::TilingContext* context)
{
    context->SetTilingKey(7);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
