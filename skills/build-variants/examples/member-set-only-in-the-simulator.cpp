class Cursor {
public:
    void Init(uint32_t count)
    {
#ifndef __CCE_KT_TEST__
        Prefetch();
#else
        limit_ = count; // expect: set-only-in-debug-build
#endif
    }

    bool IsDone() const { return position_ >= limit_; }

private:
    uint32_t position_ = 0;
    uint32_t limit_;
};
