class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        this->Output("y").DataType({ge::DT_FLOAT, ge::DT_BF16});
        this->Attr("axis").AttrType(OPTIONAL).Int();  // expect: attribute-differs-from-proto
        this->Attr("scale").AttrType(OPTIONAL).Float(0.5f);  // expect: attribute-differs-from-proto
        this->Attr("mode").AttrType(OPTIONAL).Int(0);  // expect: attribute-differs-from-proto
        this->Attr("exact").Bool(false);  // expect: attribute-differs-from-proto
        this->AICore().AddConfig("ascend950");
    }
};
