static ge::graphStatus ReadAttributes(gert::TilingContext* context, Params& params)
{
    auto attrs = context->GetAttrs();
    const int64_t* axis = attrs->GetAttrPointer<int64_t>(0);
    params.axis = axis == nullptr ? 0 : *axis;  // expect: attribute-fallback-differs
    params.scale = *attrs->GetAttrPointer<int64_t>(1);  // expect: attribute-read-as-another-type
    return ge::GRAPH_SUCCESS;
}
