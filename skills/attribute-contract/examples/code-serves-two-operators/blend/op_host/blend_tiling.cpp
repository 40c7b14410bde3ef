static ge::graphStatus ReadAttributes(gert::TilingContext* context, Params& params)
{
    auto attrs = context->GetAttrs();
    if (!params.isQuantised) {
        return ge::GRAPH_SUCCESS;
    }
    params.bits = *attrs->GetInt(1);
    return ge::GRAPH_SUCCESS;
}
