#include "braid_tiling.h"

void Fill(BraidTilingData& tiling, int64_t rows, int64_t columns, int64_t cores)
{
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_cores(cores);
}
