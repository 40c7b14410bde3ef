static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (Ops::Base::IsUnknownRank(*x)) {
        Ops::Base::SetUnknownRank(*y);
        return ge::GRAPH_SUCCESS;
    }
    OP_CHECK_IF(x->GetDimNum() != 4, OP_LOGE(context, "x must be 4-D"), return ge::GRAPH_FAILED);
    int64_t width = x->GetDim(1);
    *y = *x;
    y->SetDim(1, width == ge::UNKNOWN_DIM ? ge::UNKNOWN_DIM : width * 2);
    return ge::GRAPH_SUCCESS;
}
