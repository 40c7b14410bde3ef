/**
* @par Attributes:
* @li scale: An optional float. Defaults to 4/2.
* @li pads: An optional list. Defaults to "{0, 0}".
*/
REG_OP(Blend)
    .INPUT(input, TensorType({DT_FLOAT, DT_BF16}))
    .OUTPUT(y, TensorType({DT_FLOAT, DT_BF16}))
    .ATTR(scale, Float, 2.0)
    .ATTR(axis, Int, 0)
    .ATTR(dtype, Type, DT_BF16)
    .ATTR(pads, ListInt, {})
    .ATTR(mode, String, "mean")
    .ATTR(reserved, Int, 0)
    .OP_END_FACTORY_REG(Blend)
