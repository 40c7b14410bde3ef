#include "ramp_tiling_data.h"

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
#if __CCE_AICORE__ == 310
    REGISTER_TILING_DEFAULT(RampData);
    if (TILING_KEY_IS(200)) {
        GET_TILING_DATA_WITH_STRUCT(RampData, data, tiling);
        RunRamp<0>(x, y);
    }
#else
    if (TILING_KEY_IS(100)) {
        GET_TILING_DATA_WITH_STRUCT(OldRampData, data, tiling);
        RunRamp<0>(x, y);
    }
#endif
}
