#include "aclnn/aclnn_base.h"

extern "C" aclnnStatus aclnnBlendGetWorkspaceSize(const aclTensor*, aclTensor*, uint64_t*, aclOpExecutor**);

int main()
{
    auto ret = aclnnBlendGetWorkspaceSize(self, out, &workspaceSize, &executor);
}
