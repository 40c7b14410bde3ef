struct RampTilingData {
    int64_t perCore;
};

struct Plan {
    int64_t perCore;

    void Split(int64_t total, int64_t cores)
    {
        if (total == 0) {
            return;
        }
        perCore = Ops::Base::CeilDiv(total, cores);
    }
};

static ge::graphStatus RampTiling(gert::TilingContext* context)
{
    int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto data = context->GetTilingData<RampTilingData>();
    Plan plan;
    plan.Split(total, cores);
    data->perCore = plan.perCore; // expect: tiling-data-unset
    context->SetBlockDim(cores);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Ramp).Tiling(RampTiling);
