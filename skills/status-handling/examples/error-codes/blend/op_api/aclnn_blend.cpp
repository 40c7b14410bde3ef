static aclnnStatus CheckParams(const aclTensor* self, const aclTensor* out)
{
    CHECK_RET(CheckNotNull(self, out), ACLNN_ERR_INNER_NULLPTR);  // expect: null-argument-error-code
    return ACLNN_SUCCESS;
}

static aclnnStatus Compute(const aclTensor* self, aclOpExecutor* executor)
{
    auto dense = l0op::Contiguous(self, executor);
    CHECK_RET(CheckNotNull(dense), ACLNN_ERR_INNER_NULLPTR);
    return ACLNN_SUCCESS;
}
