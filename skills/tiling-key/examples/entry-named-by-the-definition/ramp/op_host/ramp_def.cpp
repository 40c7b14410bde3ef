class Ramp : public OpDef {
    explicit Ramp(const char* name) : OpDef(name) { config.ExtendCfgInfo("opInterface.value", "slope"); }
};
OP_ADD(Ramp);
