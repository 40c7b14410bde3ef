static ge::graphStatus InferShapeBlend(gert::InferShapeContext* context)
{
    auto steps = context->GetInputTensor(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, steps);
    gert::Shape known;
    int64_t length = ge::UNKNOWN_DIM;
    if (Ops::Base::GetConstIntToShape(context, 1, known)) {
        const int32_t* values = steps->GetData<int32_t>();
        length = values[0];
    }
    return SetLength(context, length);
}
