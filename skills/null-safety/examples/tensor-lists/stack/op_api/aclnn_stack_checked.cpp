aclnnStatus aclnnStackCheckedGetWorkspaceSize(const aclTensorList* tensors)
{
    OP_CHECK_NULL(tensors, return ACLNN_ERR_PARAM_NULLPTR);
    for (uint64_t i = 0; i < tensors->Size(); i++) {
        auto tensor = (*tensors)[i];
        OP_CHECK_NULL(tensor, return ACLNN_ERR_PARAM_NULLPTR);
    }
    return Launch((*tensors)[0]->GetDataType());
}
