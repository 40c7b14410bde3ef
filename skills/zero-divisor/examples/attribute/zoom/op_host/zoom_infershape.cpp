static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    int64_t groups = *attrs->GetAttrPointer<int64_t>(0);
    int64_t stride = *attrs->GetAttrPointer<int64_t>(1);
    OP_CHECK_IF(stride <= 0, OP_LOGE(context, "stride must be positive"), return ge::GRAPH_FAILED);
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    y->SetDim(0, x->GetDim(0) / stride);
    y->SetDim(1, x->GetDim(1) / groups);  // expect: divisor-can-be-zero
    return ge::GRAPH_SUCCESS;
}
