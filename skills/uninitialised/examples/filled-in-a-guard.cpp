ge::graphStatus ReadType(gert::TilingContext* context)
{
    ge::DataType dtype;
    OP_CHECK_IF(GetInputDtype(context, 0, dtype) == ge::GRAPH_FAILED, OP_LOGE(context, "no dtype"),
                return ge::GRAPH_FAILED);
    return dtype == ge::DT_FLOAT ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}
