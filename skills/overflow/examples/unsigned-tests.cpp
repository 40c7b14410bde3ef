uint32_t Shrink(uint32_t tile, uint32_t step)
{
    while (!Fits(tile)) {
        tile -= step;
        if (tile <= 0) {  // expect: unsigned-wraps-below-zero
            return 0;
        }
    }
    return tile;
}

bool IsIdle(uint64_t rows, uint64_t core, uint64_t rowsPerCore)
{
    uint64_t left = rows - core * rowsPerCore;
    return left <= 0;  // expect: unsigned-wraps-below-zero
}

void Backwards(const std::vector<int>& values)
{
    for (size_t i = values.size() - 1; i >= 0; --i) {  // expect: unsigned-wraps-below-zero
        Use(values[i]);
    }
}
