static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    OP_CHECK_IF(x->GetDimNum() != 4, OP_LOGE(context, "x must be 4-D"), return ge::GRAPH_FAILED);
    *y = *x;
    return ge::GRAPH_SUCCESS;
}
