class FoldTiling {
    void Merge(const gert::Shape& shape)
    {
        for (size_t i = 0; i < axis_; i++) {
            outer_ *= shape.GetDim(i);
        }
        width_ = shape.GetDim(axis_);
        depth_ = shape.GetDim(axis_ + 1);
        height_ = shape.GetDim(axis_ + 2);
    }

    void FillForSmallInputs() { smallOuter_ = static_cast<int32_t>(outer_); }

    uint32_t Resident() { return BlocksThatFit() * height_ * width_ * depth_; }

    uint32_t BlocksThatFit();

    size_t axis_ = 0;
    int64_t outer_ = 1;
    int32_t smallOuter_ = 0;
    uint32_t height_ = 0;
    uint32_t width_ = 0;
    uint32_t depth_ = 0;
};
