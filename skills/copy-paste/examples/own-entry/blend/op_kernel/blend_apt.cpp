extern "C" __global__ __aicore__ void blend(GM_ADDR x, GM_ADDR y, GM_ADDR tiling)
{
    Run(x, y, tiling);
}
