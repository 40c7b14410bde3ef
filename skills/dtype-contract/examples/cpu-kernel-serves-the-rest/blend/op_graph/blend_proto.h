REG_OP(Blend)
    .INPUT(x, TensorType({DT_FLOAT, DT_BF16}))
    .OUTPUT(y, TensorType({DT_FLOAT, DT_BF16}))
    .OP_END_FACTORY_REG(Blend)
