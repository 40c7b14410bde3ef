static ge::graphStatus ReadAttributes(gert::TilingContext* context, Params& params)
{
    auto attrs = context->GetAttrs();
    const int32_t* axis = attrs->GetAttrPointer<int32_t>(0);
    params.axis = axis != nullptr ? *axis : 1;
    params.scale = *attrs->GetFloat(1);
    params.hasScale = attrs->GetInt(1) != nullptr;
    const char* mode = attrs->GetStr(2);
    OP_LOGD(context, "mode %s", mode == nullptr ? "null" : mode);
    return ge::GRAPH_SUCCESS;
}
