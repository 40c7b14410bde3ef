ge::graphStatus TileRampRegisters(gert::TilingContext* context)
{
    if (IsWide(context)) {
        context->SetTilingKey(3); // expect: tiling-key-unhandled
    } else {
        context->SetTilingKey(2);
    }
    return ge::GRAPH_SUCCESS;
}
