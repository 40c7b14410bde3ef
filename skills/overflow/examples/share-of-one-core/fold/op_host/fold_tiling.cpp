uint64_t LayersOfOneCore(const gert::Shape& shape, const platform_ascendc::PlatformAscendC& platform)
{
    uint32_t stacks = shape.GetDim(0) * shape.GetDim(1);
    uint32_t layers = shape.GetDim(2);
    uint32_t stacksEach = (stacks - 1) / platform.GetCoreNumAiv() + 1;
    return stacksEach * layers;
}
