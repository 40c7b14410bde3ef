ge::graphStatus TileRamp(gert::TilingContext* context)
{
    context->SetTilingKey(1);
    context->SetBlockDim(CountCores(context)); // expect: sync-all-without-batch-mode
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
