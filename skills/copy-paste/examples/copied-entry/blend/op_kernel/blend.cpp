extern "C" __global__ __aicore__ void sharpen(GM_ADDR x, GM_ADDR y, GM_ADDR tiling)  // expect: kernel-entry-misnamed
{
    Run(x, y, tiling);
}
