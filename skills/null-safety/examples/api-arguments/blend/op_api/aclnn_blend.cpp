static bool CheckNotNull(const aclTensor* self, const aclTensor* out)
{
    OP_CHECK_NULL(self, return false);
    OP_CHECK_NULL(out, return false);
    return true;
}

static aclnnStatus CheckParams(const aclTensor* self, const aclTensor* out)
{
    CHECK_RET(CheckNotNull(self, out), ACLNN_ERR_PARAM_NULLPTR);
    OP_CHECK_DTYPE_NOT_SAME(self, out, return ACLNN_ERR_PARAM_INVALID);
    return ACLNN_SUCCESS;
}

static bool CheckMode(const char* mode)
{
    return strcmp(mode, "linear") == 0;  // expect: api-argument-unchecked
}

aclnnStatus aclnnBlendGetWorkspaceSize(const aclTensor* self, const char* mode, aclTensor* out)
{
    auto ret = CheckParams(self, out);
    CHECK_RET(ret == ACLNN_SUCCESS, ret);
    CHECK_RET(CheckMode(mode), ACLNN_ERR_PARAM_INVALID);
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnBlendEarlyGetWorkspaceSize(const aclTensor* self, aclTensor* out)
{
    if (self->IsEmpty()) {  // expect: api-argument-unchecked
        return ACLNN_SUCCESS;
    }
    return CheckParams(self, out);
}

aclnnStatus aclnnBlendUntestedGetWorkspaceSize(const aclTensor* self, aclTensor* out)
{
    auto ret = CheckParams(self, out);
    auto format = out->GetStorageFormat();  // expect: api-argument-unchecked
    CHECK_RET(ret == ACLNN_SUCCESS, ret);
    return Launch(format);
}

aclnnStatus aclnnBlendBiasGetWorkspaceSize(const aclTensor* self, const aclTensor* biasOptional, aclTensor* out)
{
    CHECK_RET(CheckNotNull(self, out), ACLNN_ERR_PARAM_NULLPTR);
    if (biasOptional != nullptr) {
        OP_CHECK_DTYPE_NOT_SAME(self, biasOptional, return ACLNN_ERR_PARAM_INVALID);
    }
    if (self->GetStorageFormat() != FORMAT_ND ||
        biasOptional->GetStorageFormat() != FORMAT_ND) {  // expect: api-argument-unchecked
        OP_LOGW("Only ND is supported.");
    }
    return ACLNN_SUCCESS;
}
