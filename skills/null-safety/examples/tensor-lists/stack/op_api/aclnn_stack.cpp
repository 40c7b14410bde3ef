aclnnStatus aclnnStackGetWorkspaceSize(const aclTensorList* tensors)
{
    OP_CHECK_NULL(tensors, return ACLNN_ERR_PARAM_NULLPTR);
    for (uint64_t i = 0; i < tensors->Size(); i++) {
        OP_CHECK_MAX_DIM((*tensors)[i], 8, return ACLNN_ERR_PARAM_INVALID);  // expect: list-element-unchecked
    }
    return ACLNN_SUCCESS;
}
