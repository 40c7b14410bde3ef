int64_t Step(const gert::Shape& in, const gert::Shape& out)
{
    int64_t outWidth = out.GetDim(3);
    return (in.GetDim(3) - 1) / (outWidth - 1);  // expect: divisor-can-be-zero
}

int64_t GuardedStep(const gert::Shape& in, const gert::Shape& out)
{
    int64_t outHeight = out.GetDim(2);
    return outHeight > 1 ? (in.GetDim(2) - 1) / (outHeight - 1) : 0;
}

float Scale(const gert::Shape& in, const gert::Shape& out)
{
    int64_t outDepth = out.GetDim(1);
    return static_cast<float>(in.GetDim(1) - 1) / (outDepth - 1);
}
