void Report(gert::TilingContext* context, const std::string& mode, const gert::Shape& shape, uint64_t coreNum)
{
    OP_LOGE(context, "mode %s is " "unknown on %d cores", mode.c_str(), coreNum);
    OP_LOGD("Blend", "entered");
    OP_LOGD("Blend", mode.c_str());
    OP_LOGD("100%% of %zu elements, rank %d", shape.GetShapeSize(), shape.GetDimNum());
    OP_LOGD(context, "%" PRId64 " elements", shape.GetShapeSize());
    OP_LOGD(context, "%.*s", 4, mode.c_str());
    OP_LOGE_FOR_INVALID_VALUE(context->GetNodeName(), "mode", mode.c_str(), "linear or cubic");
    TRACE_LOG_INFO("mode is ", mode, " on ", coreNum, " cores");
}

void Summarise(gert::TilingContext* context, uint64_t tilingKey, int64_t splitAxis, uint64_t ubBytes)
{
    OP_LOGI(context, "key %u, split along %d, %u bytes on chip", tilingKey, splitAxis, ubBytes);
}
