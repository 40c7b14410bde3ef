constexpr int64_t SMALL = 4096;

void Plan(gert::TilingContext* context, Platform& platform)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    int64_t count = shape.GetShapeSize();
    uint32_t width = shape.GetDim(1);
    uint32_t height = shape.GetDim(2);
    uint32_t plane = width * height;
    uint32_t perCore = count / platform.GetCoreNumAiv();
    uint32_t clamped = std::min(count, SMALL);
    OP_LOGD(context, "%u elements", static_cast<uint32_t>(count));
    if (count <= SMALL) {
        uint32_t whole = count;
    }
    const gert::Tensor* axes = context->GetInputTensor(1);
    int32_t axisCount = axes->GetShapeSize();
    const int64_t* values = axes->GetData<int64_t>();
    const gert::Tensor* beginTensor = context->GetInputTensor(2);
    int32_t beginCount = beginTensor->GetShapeSize();
}
