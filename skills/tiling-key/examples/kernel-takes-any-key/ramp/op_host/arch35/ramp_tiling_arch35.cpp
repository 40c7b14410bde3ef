ge::graphStatus TileRampRegisters(gert::TilingContext* context)
{
    context->SetTilingKey(9);
    return ge::GRAPH_SUCCESS;
}
