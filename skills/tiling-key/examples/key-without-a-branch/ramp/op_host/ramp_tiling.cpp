constexpr uint64_t KEY_ROWS = 100;
constexpr uint64_t KEY_WIDE = 200;

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    uint64_t key = 0;
    if (IsWide(context)) {
        key = KEY_WIDE; // expect: tiling-key-unhandled
    } else {
        key = KEY_ROWS;
    }
    context->SetTilingKey(key);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
