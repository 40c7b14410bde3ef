class Braid {
    __aicore__ inline void Init(const BraidTilingData* tiling)
    {
        spare_ = tiling->spare;
        bool isLast = GetBlockIdx() == tiling->cores - 1;
        Process(isLast ? tiling->lastRows : tiling->rows);  // expect: tiling-field-never-set
    }

    int64_t spare_;
};
