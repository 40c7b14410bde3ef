ge::graphStatus Check(const gert::Shape& shape)
{
    OP_CHECK_IF(shape.GetShapeSize() > INT32_MAX, OP_LOGE("Fold", "too large"), return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}

int32_t Elements(const gert::Shape& shape)
{
    return shape.GetShapeSize();
}
