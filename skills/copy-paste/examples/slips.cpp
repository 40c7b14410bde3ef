bool Repeats(const Shape& input, const Shape& output, int64_t axis, int mode)
{
    if (input.GetDimNum() == 0 || input.GetDimNum() == 0) {  // expect: duplicate-operand
        return false;
    }
    if (axis != axis) {  // expect: duplicate-operand
        return false;
    }
    if (mode == LINEAR) {
        Linear();
    } else if (mode == LINEAR) {  // expect: repeated-condition
        Cubic();
    }
    return mode == CUBIC ? input.IsScalar() : input.IsScalar();  // expect: identical-branches
}

void Axes(const int64_t* strides)
{
    int64_t strideH = strides[H_INDEX];
    int64_t strideW = strides[H_INDEX];  // expect: wrong-axis
}

void Renamed(Tensor* start, Tensor* stop)
{
    if (start->GetDataType() != DT_FLOAT && IsContiguous(start)) {
        start = Cast(start, DT_FLOAT);
    }
    if (stop->GetDataType() != DT_FLOAT && IsContiguous(start)) {  // expect: half-renamed-copy
        stop = Cast(stop, DT_FLOAT);
    }
}

bool InferShapeBlend(Context* context, int64_t inputRank, int64_t maskRank)
{
    OP_LOGD(context, "Begin to do InferShapeSharpen");  // expect: log-names-other-function
    if (inputRank > 4) {
        OP_LOGE(context, "the input has rank %ld", inputRank);
        return false;
    }
    if (maskRank > 4) {
        OP_LOGE(context, "the mask has rank %ld", inputRank);  // expect: log-shows-other-value
        return false;
    }
    return true;
}
