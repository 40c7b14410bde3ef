struct RampTilingData {
    int64_t perCore;
};

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    OP_CHECK_IF(total >= (1L << 30), OP_LOGE(context, "x is too large"), return ge::GRAPH_FAILED);
    uint32_t bytes = total * sizeof(float);
    data->perCore = bytes / cores;
    context->SetBlockDim(cores);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
