/**
 * @brief aclnnBlend的第一段接口。
 * @param [in] weight: 权重。
 * @param [out] workspace_size: 大小。
 */
ACLNN_API aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, const aclTensor* other, const aclTensor* weightOptional, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);

/**
 * @brief aclnnBlend的第二段接口。
 * @param [in] workspaceSize: 由第一段接口aclnnBlendGetWorkspaceSize获取。
 */
ACLNN_API aclnnStatus aclnnBlend(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
