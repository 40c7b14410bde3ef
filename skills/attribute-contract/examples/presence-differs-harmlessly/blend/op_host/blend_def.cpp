class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT});
        this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        this->Output("y").DataType({ge::DT_FLOAT});
        this->Attr("scale").AttrType(REQUIRED).Float(1.0);
        this->Attr("axis").AttrType(OPTIONAL).Int(1);
        this->Attr("fast").AttrType(OPTIONAL).Bool(false);
        this->AICore().AddConfig("ascend950");
    }
};
