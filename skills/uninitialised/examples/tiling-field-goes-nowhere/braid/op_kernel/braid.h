class Braid {
    __aicore__ inline void Init(const BraidTilingData* tiling)
    {
        spare_ = tiling->spare;
        int64_t leftOver = spare_ + 1;
        Process(tiling->rows);
    }

    int64_t spare_;
};
