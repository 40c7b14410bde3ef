class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT});
        this->Input("times").DataType({ge::DT_INT32, ge::DT_INT64});
        this->Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT});
        this->AICore().AddConfig("ascend950");
    }
};
