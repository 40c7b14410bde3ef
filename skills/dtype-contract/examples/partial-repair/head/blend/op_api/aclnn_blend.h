/**
 * @brief aclnnBlend的第一段接口。
 * @param [in] self: 数据类型支持FLOAT、FLOAT16、INT64。
 */
ACLNN_API aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
