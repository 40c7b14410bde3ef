static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    y->SetDimNum(1);
    y->SetDim(0, x->GetDim(2));  // expect: unknown-rank-unhandled
    return ge::GRAPH_SUCCESS;
}
