class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        this->Input("mask").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_BF16});  // expect: signature-differs-from-proto
        this->Output("y").DataType({ge::DT_FLOAT, ge::DT_BF16});
        this->Attr("scale").AttrType(OPTIONAL).Float(1.0);  // expect: signature-differs-from-proto
        this->Attr("axis").AttrType(OPTIONAL).Int(1);
        this->AICore().AddConfig("ascend950");
    }
};
