class Ramp : public OpDef {
public:
    explicit Ramp(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_BF16});
    }
};
OP_ADD(Ramp);
