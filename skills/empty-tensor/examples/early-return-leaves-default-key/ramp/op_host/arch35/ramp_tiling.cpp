struct RampTilingData {
    int64_t perCore;
};

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    uint64_t key = 0;
    if (total != 0) {
        data->perCore = Ops::Base::CeilDiv(total, cores);
        key = 1;
    }
    context->SetBlockDim(cores);
    context->SetTilingKey(key); // expect: tiling-key-without-kernel
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
