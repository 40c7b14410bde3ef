/**
* @par Inputs:
* @li x: An optional tensor. expect: documented-attribute-differs
* @li scale: A tensor with one element. expect: documented-attribute-differs
*/
REG_OP(Blend)
    .INPUT(x, TensorType({DT_FLOAT, DT_BF16}))
    .OUTPUT(y, TensorType({DT_FLOAT, DT_BF16}))
    .ATTR(axis, Int, 1)
    .ATTR(scale, Float, 1.0)
    .OP_END_FACTORY_REG(Blend)
