aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, const aclScalar* alphaScalar, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
