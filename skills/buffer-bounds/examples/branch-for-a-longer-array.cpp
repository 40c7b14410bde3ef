constexpr int AXES = 2;

void Describe(Loop& loop, int used)
{
    int64_t strides[AXES] = {};
    if (used >= 3) {
        loop.stride = strides[2];
    }
}
