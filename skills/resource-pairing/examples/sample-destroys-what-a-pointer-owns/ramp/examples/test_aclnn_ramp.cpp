int main()
{
    void* address = nullptr;
    aclTensor* input = nullptr;
    CreateAclTensor(values, shape, &address, ACL_FLOAT, &input);
    std::unique_ptr<aclTensor, aclnnStatus (*)(const aclTensor*)> owner(input, aclDestroyTensor);
    aclDestroyTensor(input); // expect: sample-releases-twice
    aclrtFree(address);
    return 0;
}
