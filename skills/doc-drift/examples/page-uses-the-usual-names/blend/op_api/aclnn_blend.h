aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, const aclTensor* other, const aclScalar* alphaScalar, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
