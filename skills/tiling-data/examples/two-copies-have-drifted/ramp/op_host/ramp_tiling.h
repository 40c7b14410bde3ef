struct RampData {
    int32_t rows;
    int64_t columns;
};
