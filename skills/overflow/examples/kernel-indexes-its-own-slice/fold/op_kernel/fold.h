class FoldOwnImages {
    __aicore__ inline void Process(GM_ADDR x, uint32_t images, const FoldTilingData* tiling)
    {
        xGm_.SetGlobalBuffer((__gm__ float*)x + tiling->volume / GetBlockNum() * GetBlockIdx());
        for (uint32_t image = 0; image < images; image++) {
            DataCopy(local_, xGm_[image * tiling->height * tiling->width], tiling->chunk);
        }
    }

    GlobalTensor<float> xGm_;
    LocalTensor<float> local_;
};
