static ge::graphStatus CheckedTooLate(gert::InferShapeContext* context)
{
    auto shape = context->GetInputShape(0);
    size_t rank = shape->GetDimNum();  // expect: use-before-null-check
    OP_CHECK_NULL_WITH_CONTEXT(context, shape);
    return SetRank(rank);
}

static ge::graphStatus OnlyLogged(const gert::RuntimeAttrs* attrs)
{
    const bool* keepDims = attrs->GetAttrPointer<bool>(0);
    if (keepDims == nullptr) {
        OP_LOGD("Blend", "keep_dims is missing");
    }
    return Keep(*keepDims);  // expect: null-check-falls-through
}

static ge::graphStatus WrongConjunction(gert::InferShapeContext* context)
{
    auto shape = context->GetOutputShape(0);
    if (shape == nullptr && shape->GetDimNum() == 0) {  // expect: null-check-falls-through
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus OtherVariable(gert::InferShapeContext* context)
{
    auto first = context->GetInputShape(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, first);
    auto second = context->GetInputShape(2);
    OP_CHECK_NULL_WITH_CONTEXT(context, first);  // expect: wrong-pointer-checked
    return Broadcast(*first, *second);
}

static ge::graphStatus OutParameter(const aclTensor* input, const aclTensor** result)
{
    *result = l0op::Blend(input);
    CHECK_RET(result != nullptr, ge::GRAPH_FAILED);  // expect: wrong-pointer-checked
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus OptionalInput(gert::InferShapeContext* context)
{
    auto bias = context->GetOptionalInputShape(3);
    return SetRank(bias->GetDimNum());  // expect: nullable-result-unchecked
}

static ge::graphStatus UnknownData(const gert::Tensor* sizes, gert::Shape& output)
{
    const int64_t* values = sizes->GetData<int64_t>();
    output.SetDim(0, values[0]);  // expect: nullable-result-unchecked
    return ge::GRAPH_SUCCESS;
}
