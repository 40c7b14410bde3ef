class RampTiling : public TilingBaseClass {
    uint64_t GetTilingKey() const override
    {
        if (this->mode == 2) {
            return 300;
        }
        return 100;
    }
    uint32_t mode = 1;
};
