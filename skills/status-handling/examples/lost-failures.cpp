class Tiler {
public:
    ge::graphStatus Init()
    {
        OP_CHECK_IF(window_ <= 0, OP_LOGE("Blend", "window must be positive"), return ge::GRAPH_FAILED);
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus Restart() { return Init(); }
    int64_t window_;
};

ge::graphStatus Ignored(gert::TilingContext* context)
{
    Tiler tiler(context);
    tiler.Init();  // expect: status-dropped
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Overwritten(Tiler& tiler)
{
    auto ret = tiler.Restart();  // expect: status-dropped
    ret = Publish(tiler);
    return ret;
}

aclnnStatus Stale(const aclTensor* self)
{
    auto ret = CheckParams(self);
    CHECK_RET(ret == ACLNN_SUCCESS, ret);
    auto built = Build(self);
    CHECK_RET(built == ACLNN_SUCCESS, ret);  // expect: stale-status-returned
    return ACLNN_SUCCESS;
}

aclnnStatus FalseIsSuccess(const aclTensor* self)
{
    OP_CHECK_MAX_DIM(self, 8, return false);  // expect: status-type-confused
    return ACLNN_SUCCESS;
}

float Scale(int64_t count)
{
    if (count == 0) {
        return ge::GRAPH_FAILED;  // expect: status-type-confused
    }
    return 1.0f / count;
}

bool Inverted(Tiler& tiler)
{
    CHECK_RET(tiler.Init(), false);  // expect: status-type-confused
    return true;
}

ge::graphStatus OnlyLogged(int64_t axis)
{
    if (axis < 0) {
        OP_LOGE("Blend", "axis must not be negative");  // expect: error-not-returned
    }
    return Split(axis);
}
