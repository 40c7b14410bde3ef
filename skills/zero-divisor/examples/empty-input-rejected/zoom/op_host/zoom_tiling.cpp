ge::graphStatus Split(gert::TilingContext* context, int64_t cores)
{
    int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    OP_CHECK_IF(count == 0, OP_LOGE(context, "no elements"), return ge::GRAPH_FAILED);
    int64_t perCore = Ops::Base::CeilDiv(count, cores);
    context->SetBlockDim((count + perCore - 1) / perCore);
    return ge::GRAPH_SUCCESS;
}
