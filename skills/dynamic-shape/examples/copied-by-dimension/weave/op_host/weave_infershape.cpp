static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    OP_CHECK_IF(x->GetDimNum() > 8, OP_LOGE(context, "too many axes"), return ge::GRAPH_FAILED);
    y->SetDimNum(x->GetDimNum());
    for (size_t i = 0; i < x->GetDimNum(); i++) {
        y->SetDim(i, x->GetDim(i));
    }
    return ge::GRAPH_SUCCESS;
}
