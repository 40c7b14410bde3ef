#pragma once

#include <cstdint>

constexpr uint64_t ROW_SCALE_FLOAT = 1;
constexpr uint64_t ROW_SCALE_HALF = 2;

struct RowScaleTilingData {
    int64_t rows;
    int64_t rowLength;
    int64_t rowsPerCore;
    int64_t tileLength;
    float scale;
};
