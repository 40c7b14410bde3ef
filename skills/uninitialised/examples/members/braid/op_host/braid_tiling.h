struct Plan {
    int64_t rows = 0;
    int64_t columns = 0;
    int64_t cores = 1;
    bool needsSync;  // expect: member-without-initialiser
};

struct PlainRecord {
    int64_t rows;
    int64_t columns;
};

class BraidTiling {
public:
    explicit BraidTiling(gert::TilingContext* context) : context_(context) {}

private:
    gert::TilingContext* context_;
    int64_t rows_ = 0;
    int64_t columns_ = 0;
    int64_t cores_ = 1;
    Plan plan_;
};
