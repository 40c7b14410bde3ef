struct RampData {
    int64_t rows;
    int64_t columns;
};

struct BatchRampData {
    RampData one;
    int64_t batches;
};

__aicore__ inline void RunRamp(GM_ADDR x, GM_ADDR y, const void* tilingData)
{
    Fill(x, y, static_cast<const RampData*>(tilingData)->rows);
}
