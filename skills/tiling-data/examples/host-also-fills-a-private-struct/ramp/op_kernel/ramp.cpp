#include "ramp_tiling_data.h"

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(RampData);
    GET_TILING_DATA(data, tiling);
    RunRamp(x, y, &data);
}
