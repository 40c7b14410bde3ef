#define KEY_ROWS 100

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    TILING_KEY_IS(KEY_ROWS);
#if TILING_KEY_VALUE == KEY_ROWS // expect: tiling-key-undefined
    RunRamp<0>(x, y);
#endif
}
