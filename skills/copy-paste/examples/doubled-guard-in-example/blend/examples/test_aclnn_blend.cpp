int main()
{
    auto status = OpenDevice(0);
    if (status != 0) {
        return status;
    }
    if (status != 0) {
        return status;
    }
    return RunBlend();
}
