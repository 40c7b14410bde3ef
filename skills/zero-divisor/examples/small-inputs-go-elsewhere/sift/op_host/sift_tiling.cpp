constexpr int64_t WORTH_SPLITTING = 2048;

int64_t BlocksOfLargeInput(int64_t count)
{
    int64_t share = (count + 48 - 1) / 48;
    return count / share;
}

int64_t Blocks(const gert::Shape& shape)
{
    int64_t count = shape.GetShapeSize();
    if (count < WORTH_SPLITTING) {
        return 1;
    }
    return BlocksOfLargeInput(count);
}
