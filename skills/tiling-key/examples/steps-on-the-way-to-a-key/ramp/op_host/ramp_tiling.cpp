constexpr uint64_t KEY_ROWS = 100;
constexpr uint64_t KEY_WIDE = 200;
constexpr uint64_t KEY_UNSET = 7;

class RampBase : public TilingBaseClass {
    uint64_t GetTilingKey() const override { return 0; }
};

void AddDtype(uint64_t& key)
{
    key += 1;
}

void SetStridedKey(gert::TilingContext* context)
{
    uint64_t key = 500;
    key = Remap(key);
    context->SetTilingKey(key);
}

ge::graphStatus TileRamp(gert::TilingContext* context)
{
    uint64_t key = KEY_UNSET;
    key = IsWide(context) ? KEY_WIDE : KEY_ROWS;
    AddDtype(key);
    context->SetTilingKey(key);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
