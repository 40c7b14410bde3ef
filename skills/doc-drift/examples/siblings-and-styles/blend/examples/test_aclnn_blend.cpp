#include "aclnnop/aclnn_ops_nn_custom.h"

int main()
{
    auto ret = aclnnBlendGetWorkspaceSize(self, out, &workspaceSize, &executor);
    CHECK_RET(ret == ACL_SUCCESS, LOG_PRINT("aclnnBlend failed. ERROR: %d\n", ret); return ret);
}
