class RampTiling : public TilingBaseClass {
    void Split()
    {
        key_ = 100;
        if (rows_ == 1) {
            key_ = 300; // expect: tiling-key-unhandled
        }
    }
    uint64_t GetTilingKey() const override { return key_; }
    uint64_t key_ = 0;
};
