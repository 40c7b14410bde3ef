aclnnStatus aclnnWeave(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream);
