ge::graphStatus Split(gert::TilingContext* context, int64_t cores)
{
    int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t perCore = std::max<int64_t>(Ops::Base::CeilDiv(count, cores), 1);
    context->SetBlockDim((count + perCore - 1) / perCore);
    return ge::GRAPH_SUCCESS;
}
