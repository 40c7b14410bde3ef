void Report(gert::TilingContext* context, const std::string& mode, int64_t elements, float scale)
{
    OP_LOGE(context, "mode %s is unknown", mode);                  // expect: log-format-mismatch
    OP_LOGE(context, "%s has %ld elements", mode.c_str());         // expect: log-format-mismatch
    OP_LOGE(context, "too many elements", elements);               // expect: log-format-mismatch
    OP_LOGD("scale is %d", scale);                                 // expect: log-format-mismatch
    OP_LOGI(context, "the input has %d elements", elements);       // expect: log-integer-width
}
