struct RampTilingData {
    int64_t perCore;
};

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    data->perCore = std::max<int64_t>(Ops::Base::CeilDiv(total, cores), 1);
    context->SetBlockDim(std::max<int64_t>((total + data->perCore - 1) / data->perCore, 1));
    context->SetTilingKey(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
