extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    if (TILING_KEY_IS(100)) {
        GET_TILING_DATA_WITH_STRUCT(RampData, data, tiling);
        RunRamp<0>(x, y);
    } else if (TILING_KEY_IS(200)) {
        GET_TILING_DATA_WITH_STRUCT(WideRampData, data, tiling);
        RunRamp<1>(x, y);
    } else if (TILING_KEY_IS(201)) { // expect: tiling-key-unregistered
        GET_TILING_DATA_WITH_STRUCT(WideRampData, data, tiling);
        RunRamp<2>(x, y);
    }
}
