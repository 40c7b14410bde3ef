constexpr uint32_t PER_REPEAT = 64;
constexpr uint32_t MOST_REPEATS = 255;

__aicore__ inline void ClearInRounds(const FoldTilingData* tiling)
{
    uint8_t repeats = Min(tiling->chunk / PER_REPEAT, MOST_REPEATS);
    uint8_t lastRepeats = tiling->chunk / PER_REPEAT % MOST_REPEATS;
    uint16_t blockLen = tiling->chunk * sizeof(float) / 32;
    uint32_t srcStride = (tiling->width - 1) * sizeof(float);
}
