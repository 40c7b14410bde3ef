class WideRampTiling : public RampBase {
    uint64_t GetTilingKey() const override { return 2; }
    void PostTiling() override
    {
        context_->SetBlockDim(cores_); // expect: sync-all-without-batch-mode
    }
};
