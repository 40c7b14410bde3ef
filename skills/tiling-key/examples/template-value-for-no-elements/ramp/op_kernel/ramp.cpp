#include "ramp_tiling_key.h"

template <uint32_t mode, bool isLong>
__global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    if constexpr (mode == MODE_ROWS) {
        RunRows<isLong>(x, y);
    } else if constexpr (mode == MODE_WIDE && isLong) {
        RunWide(x, y);
    }
}
