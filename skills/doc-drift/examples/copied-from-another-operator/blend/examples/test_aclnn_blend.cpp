#include "aclnnop/aclnn_sharpen.h"  // expect: sample-includes-another-header

int main()
{
    auto ret = aclnnBlendGetWorkspaceSize(self, out, &workspaceSize, &executor);
    CHECK_RET(ret == ACL_SUCCESS, LOG_PRINT("aclnnSharpenGetWorkspaceSize failed. ERROR: %d\n", ret); return ret);  // expect: sample-blames-another-call
}
