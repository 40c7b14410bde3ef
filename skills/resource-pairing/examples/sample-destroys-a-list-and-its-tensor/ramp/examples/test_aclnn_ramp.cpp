int main()
{
    void* address = nullptr;
    aclTensor* input = nullptr;
    CreateAclTensor(values, shape, &address, ACL_FLOAT, &input);
    std::vector<aclTensor*> inputs{input};
    aclTensorList* list = aclCreateTensorList(inputs.data(), inputs.size());
    aclDestroyTensorList(list);
    aclDestroyTensor(input); // expect: sample-releases-twice
    aclrtFree(address);
    return 0;
}
