static ge::graphStatus ReadAttributes(gert::TilingContext* context, Params& params)
{
    auto attrs = context->GetAttrs();
    params.exact = *attrs->GetBool(0);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(BlendGrad).InferShape(ReadAttributes);
