struct RampTilingData {
    int64_t perCore;
};

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    data->perCore = Ops::Base::CeilDiv(total, cores);
    context->SetBlockDim(Ops::Base::CeilDiv(total, data->perCore)); // expect: tiling-launches-no-blocks
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
