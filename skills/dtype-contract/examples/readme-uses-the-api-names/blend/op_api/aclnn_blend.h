aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, const aclIntArray* counts, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);
