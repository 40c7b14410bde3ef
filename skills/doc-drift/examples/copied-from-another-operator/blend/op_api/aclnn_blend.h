/**
 * @brief aclnnBlend的第一段接口。
 * @param [in] gamma: 系数。 expect: documented-parameter-unknown
 */
ACLNN_API aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);

/**
 * @brief aclnnBlend的第二段接口。
 * @param [in] workspaceSize: 由第一段接口aclnnSharpenGetWorkspaceSize获取。 expect: comment-names-another-api
 */
ACLNN_API aclnnStatus aclnnBlend(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
