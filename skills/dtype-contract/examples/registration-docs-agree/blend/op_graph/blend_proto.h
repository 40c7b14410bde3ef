/**
* @par Inputs:
* x: A tensor of type float32 or bfloat16. When the output type is int8 it is scaled.
*/
REG_OP(Blend)
    .INPUT(x, TensorType::NumberType())
    .OUTPUT(y, TensorType({DT_FLOAT32, DT_BF16, DT_DOUBLE}))
    .OP_END_FACTORY_REG(Blend)
