ge::graphStatus InferWeave(gert::InferShapeContext* context)
{
    const gert::Shape* threads = context->GetInputShape(0);
    if (threads->GetDimNum() != 2) {  // expect: unknown-rank-unhandled
        return ge::GRAPH_FAILED;
    }
    if (threads->GetDim(1) != 6) {
        return ge::GRAPH_FAILED;
    }
    *context->GetOutputShape(0) = *threads;
    return ge::GRAPH_SUCCESS;
}
