static const std::initializer_list<DataType> SUPPORTED = {DT_FLOAT, DT_INT32};

static aclnnStatus Validate(const aclTensor* self)
{
    OP_CHECK_DTYPE_NOT_SUPPORT(self, SUPPORTED, return ACLNN_ERR_PARAM_INVALID);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor)
{
    aclnnStatus status = Validate(self);
    if (status != ACLNN_SUCCESS) {
        return status;
    }
    if (self->GetDataType() == DT_INT32) {
        CopyThrough(self, out);
        return status;
    }
    return ACLNN_SUCCESS;
}
