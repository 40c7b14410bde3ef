#define KEY_ROWS 100
#define KEY_WIDE 200
#define KEY_EMPTY 300

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    TILING_KEY_IS(KEY_ROWS);
    TILING_KEY_IS(KEY_WIDE); // expect: tiling-key-half-dispatched
#if TILING_KEY_VAR == KEY_ROWS
    RunRamp<0>(x, y);
#elif TILING_KEY_VAR == KEY_EMPTY // expect: tiling-key-half-dispatched
    ClearRamp(y);
#endif
}
