#include "ramp_tiling_key.h"

template <typename T>
__global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    RunRamp<T>(x, y);
}
