struct ZoomTilingData {
    int64_t outWidth;
};

__aicore__ inline int64_t Step(const ZoomTilingData* tiling, int64_t inWidth)
{
    return (inWidth - 1) / (tiling->outWidth - 1);
}
