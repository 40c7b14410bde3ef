#define KEY_ROWS 100
#define KEY_WIDE 201

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    if (TILING_KEY_IS(KEY_ROWS)) {
        RunRamp<0>(x, y);
    } else if (TILING_KEY_IS(KEY_WIDE)) {
        RunRamp<1>(x, y);
    }
}
