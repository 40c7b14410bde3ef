struct RampView {
    int64_t rows;
    int64_t columns;
};
