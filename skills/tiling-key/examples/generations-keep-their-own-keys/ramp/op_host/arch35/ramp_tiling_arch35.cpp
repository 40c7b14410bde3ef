ge::graphStatus TileRampRegisters(gert::TilingContext* context)
{
    context->SetTilingKey(2);
    return ge::GRAPH_SUCCESS;
}
