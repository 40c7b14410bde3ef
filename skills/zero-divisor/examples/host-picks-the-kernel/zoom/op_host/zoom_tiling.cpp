class ZoomTiling {
    void Fill(const gert::Shape& out)
    {
        outWidth_ = out.GetDim(3);
        tiling_->outWidth = outWidth_;
    }

    bool CopiesPoints() { return outWidth_ > 1; }

    ZoomTilingData* tiling_ = nullptr;
    int64_t outWidth_ = 0;
};
