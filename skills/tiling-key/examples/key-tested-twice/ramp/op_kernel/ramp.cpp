#define KEY_HALF 1
#define KEY_FLOAT 2
#define KEY_BF16 1

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    if (TILING_KEY_IS(KEY_HALF)) {
        RunRamp<0>(x, y);
    } else if (TILING_KEY_IS(KEY_FLOAT)) {
        RunRamp<1>(x, y);
    } else if (TILING_KEY_IS(KEY_BF16)) { // expect: tiling-key-tested-twice
        RunRamp<2>(x, y);
    }
}
