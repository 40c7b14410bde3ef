class Weave : public OpDef {
public:
    explicit Weave(const char* name) : OpDef(name)
    {
        OpAICoreConfig config;
        config.DynamicRankSupportFlag(false).DynamicShapeSupportFlag(false);
        this->AICore().AddConfig("ascend910b", config);
    }
};
