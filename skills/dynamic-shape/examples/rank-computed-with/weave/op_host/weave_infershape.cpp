static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    size_t rank = x->GetDimNum();
    *y = *x;
    y->SetDimNum(rank - 1);  // expect: unknown-rank-unhandled
    return ge::GRAPH_SUCCESS;
}
