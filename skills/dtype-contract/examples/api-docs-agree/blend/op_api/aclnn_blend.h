/**
 * @brief aclnnBlend的第一段接口。
 * @param [in] self: 数据类型支持float32，FLOAT16,
 * BFLOAT16（仅新芯片）。当out的数据类型为INT8时另有说明。
 * @param [out] out: 数据类型为BOOL。
 */
ACLNN_API aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
