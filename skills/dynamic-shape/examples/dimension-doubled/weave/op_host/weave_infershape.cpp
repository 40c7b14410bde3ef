static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (Ops::Base::IsUnknownRank(*x)) {
        Ops::Base::SetUnknownRank(*y);
        return ge::GRAPH_SUCCESS;
    }
    int64_t width = x->GetDim(1);
    *y = *x;
    y->SetDim(1, width * 2);  // expect: unknown-dimension-unhandled
    return ge::GRAPH_SUCCESS;
}
