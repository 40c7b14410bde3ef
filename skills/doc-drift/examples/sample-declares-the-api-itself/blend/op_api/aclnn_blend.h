/**
 * @brief aclnnBlend的第一段接口。
 */
ACLNN_API aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
