#include "blend_common.h"

constexpr DataType NARROW_COUNTS = DT_INT32;

aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, const aclIntArray* counts, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor)
{
    OP_CHECK_DTYPE_NOT_SUPPORT(self, SUPPORTED, return ACLNN_ERR_PARAM_INVALID);
    return ACLNN_SUCCESS;
}
