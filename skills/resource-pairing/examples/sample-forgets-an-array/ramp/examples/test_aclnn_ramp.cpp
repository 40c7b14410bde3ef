int main()
{
    void* address = nullptr;
    aclTensor* input = nullptr;
    CreateAclTensor(values, shape, &address, ACL_FLOAT, &input);
    aclIntArray* steps = aclCreateIntArray(counts, 2); // expect: sample-leaks
    aclnnRampGetWorkspaceSize(input, steps, &size, &executor);
    aclDestroyTensor(input);
    aclrtFree(address);
    return 0;
}
