static const std::initializer_list<DataType> SUPPORTED = {DT_FLOAT, DT_COMPLEX64};

aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor)
{
    OP_CHECK_DTYPE_NOT_SUPPORT(self, SUPPORTED, return ACLNN_ERR_PARAM_INVALID);
    if (IsComplexType(self->GetDataType())) {
        OP_CHECK_DTYPE_NOT_MATCH(out, RealPartOf(self), return ACLNN_ERR_PARAM_INVALID);
    } else {
        OP_CHECK_DTYPE_NOT_MATCH(out, self->GetDataType(), return ACLNN_ERR_PARAM_INVALID);
    }
    return ACLNN_SUCCESS;
}
