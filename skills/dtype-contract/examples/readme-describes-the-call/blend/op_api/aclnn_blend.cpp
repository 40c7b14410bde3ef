static const std::initializer_list<DataType> OLD_CHIP_LIST = {DT_FLOAT, DT_FLOAT16};
static const std::initializer_list<DataType> NEW_CHIP_LIST = {DT_FLOAT, DT_FLOAT16, DT_BF16};

static const std::initializer_list<DataType>& SupportList()
{
    return IsRegBase() ? NEW_CHIP_LIST : OLD_CHIP_LIST;
}

static bool CheckDtypes(const aclTensor* input, const aclTensor* result)
{
    OP_CHECK_DTYPE_NOT_SUPPORT(input, SupportList(), return false);
    OP_CHECK_DTYPE_NOT_MATCH(result, DT_BOOL, return false);
    return true;
}

aclnnStatus aclnnBlendGetWorkspaceSize(
    const aclTensor* self, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    CHECK_RET(CheckDtypes(self, out), ACLNN_ERR_PARAM_INVALID);
    return ACLNN_SUCCESS;
}
