constexpr float DEFAULT_SCALE = 2.0f;

class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        this->Output("y").DataType({ge::DT_FLOAT, ge::DT_BF16});
        this->Attr("scale").AttrType(OPTIONAL).Float(DEFAULT_SCALE);
        this->Attr("axis").AttrType(OPTIONAL).Int();
        this->Attr("dtype").AttrType(OPTIONAL).Int(27);
        this->Attr("pads").AttrType(OPTIONAL).ListInt({0, 0});
        this->Attr("mode").AttrType(OPTIONAL).String("mean");
        this->AICore().AddConfig("ascend950");
    }
};
