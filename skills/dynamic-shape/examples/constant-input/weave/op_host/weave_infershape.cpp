static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    const gert::Tensor* pads = context->GetInputTensor(1);
    const gert::Shape* padsShape = context->GetInputShape(1);
    if (padsShape->GetDimNum() != 2 || padsShape->GetDim(1) != 2) {
        return ge::GRAPH_FAILED;
    }
    *y = *x;
    return ge::GRAPH_SUCCESS;
}
