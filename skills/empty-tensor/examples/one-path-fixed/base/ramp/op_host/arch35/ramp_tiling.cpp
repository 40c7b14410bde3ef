struct RampTilingData {
    int64_t perCore;
};

static void FloatShare(int64_t total, int64_t cores, RampTilingData* data)
{
    int64_t used = std::min(cores, total);
    data->perCore = total / used;
}

static void IntShare(int64_t total, int64_t cores, RampTilingData* data)
{
    int64_t blocks = (total + 7) / 8;
    int64_t used = std::min(cores, blocks);
    data->perCore = blocks / used * 8;
}

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    if (context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT) {
        FloatShare(total, cores, data);
    } else {
        IntShare(total, cores, data);
    }
    context->SetBlockDim(cores);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
