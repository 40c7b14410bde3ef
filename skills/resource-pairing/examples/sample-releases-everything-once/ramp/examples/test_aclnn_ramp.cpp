int main()
{
    void* address = nullptr;
    aclTensor* input = nullptr;
    CreateAclTensor(values, shape, &address, ACL_FLOAT, &input);
    aclIntArray* steps = aclCreateIntArray(counts, 2);
    aclnnRampGetWorkspaceSize(input, steps, &size, &executor);
    if (size == 0) {
        aclDestroyIntArray(steps);
        return 1;
    }
    std::unique_ptr<aclTensor, aclnnStatus (*)(const aclTensor*)> owner(input, aclDestroyTensor);
    aclDestroyIntArray(steps);
    aclrtFree(address);
    return 0;
}
