aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, const aclScalar* alpha, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
