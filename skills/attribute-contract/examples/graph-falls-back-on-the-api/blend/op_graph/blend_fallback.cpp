IMPL_OP(Blend).OpExecuteFunc(CallAclnnBlend);
