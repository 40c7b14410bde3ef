extern "C" __global__ __aicore__ void slope(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) // expect: kernel-entry-misnamed
{
    RunRamp<0>(x, y);
}
