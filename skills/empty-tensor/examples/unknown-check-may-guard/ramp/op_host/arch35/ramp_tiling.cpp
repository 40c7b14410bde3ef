struct RampTilingData {
    int64_t perCore;
};

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    OP_CHECK_IF(!ShapeIsSupported(total), OP_LOGE(context, "unsupported shape"), return ge::GRAPH_FAILED);
    data->perCore = total / std::min(cores, total);
    context->SetBlockDim(cores);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
