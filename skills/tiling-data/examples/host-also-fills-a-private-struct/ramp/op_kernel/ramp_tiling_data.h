struct RampData {
    int64_t rows;
    int64_t columns;
};

struct SortData {
    float pivot;
};
