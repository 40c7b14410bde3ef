/**
* @par Inputs:
* x: Must be one of the following types: float32, int32. expect: proto-comment-dtypes-differ
*/
REG_OP(Blend)
    .INPUT(x, TensorType({DT_FLOAT, DT_BF16}))
    .OUTPUT(y, TensorType({DT_FLOAT}))  // expect: dtype-missing-from-proto
    .OP_END_FACTORY_REG(Blend)
