struct FoldTilingData {
    int64_t inner;
};

__aicore__ inline void CopySecondRow(const FoldTilingData* tiling, GlobalTensor<float> x, LocalTensor<float> row)
{
    uint32_t length = tiling->inner;
    DataCopy(row, x[length], length);
}
