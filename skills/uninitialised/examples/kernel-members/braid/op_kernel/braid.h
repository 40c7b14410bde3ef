class BraidBase {
public:
    __aicore__ inline BraidBase(int64_t width) : width_(width) {}

    __aicore__ inline int64_t Start()
    {
        Locate(column_);
        return row_ * width_ + column_ + skipped_;  // expect: member-never-set
    }

protected:
    int64_t row_;
    int64_t width_;
    int64_t column_;
    int64_t skipped_;
    int64_t unused_;
};
