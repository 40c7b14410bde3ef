class HalfRampTiling : public RampBase {
    uint64_t GetTilingKey() const override { return 1; }
    void PostTiling() override
    {
        context_->SetBlockDim(cores_);
        context_->SetScheduleMode(1);
    }
};
