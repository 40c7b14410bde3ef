constexpr uint64_t KEY_ROWS = 100;
constexpr uint64_t KEY_WIDE = 200;

uint64_t DtypeKey(ge::DataType dtype)
{
    if (dtype == ge::DT_BF16) {
        return 3; // expect: tiling-key-unhandled
    }
    return dtype == ge::DT_FLOAT ? 1 : 2;
}

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    uint64_t key = IsWide(context) ? KEY_WIDE : KEY_ROWS;
    context->SetTilingKey(key + DtypeKey(context->GetInputDesc(0)->GetDataType()));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
