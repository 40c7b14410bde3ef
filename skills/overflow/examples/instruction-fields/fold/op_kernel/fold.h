constexpr uint32_t PER_REPEAT = 64;

__aicore__ inline void Clear(const FoldTilingData* tiling, int64_t done)
{
    uint8_t repeats = tiling->chunk / PER_REPEAT;  // expect: instruction-parameter-narrowed
    uint16_t blockLen = tiling->chunk * sizeof(float);  // expect: instruction-parameter-narrowed
    uint32_t srcStride = (tiling->volume - done) * sizeof(float);  // expect: instruction-parameter-narrowed
}
