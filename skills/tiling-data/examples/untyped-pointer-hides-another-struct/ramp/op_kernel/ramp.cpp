#include "ramp.h"

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(BatchRampData); // expect: tiling-struct-miscast
    GET_TILING_DATA(data, tiling);
    RunRamp(x, y, &data);
}
