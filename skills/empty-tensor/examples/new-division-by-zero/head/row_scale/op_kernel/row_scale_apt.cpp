#include "kernel_operator.h"
#include "arch35/row_scale_tiling_data.h"

using namespace AscendC;

template <typename T>
__aicore__ inline void ScaleRows(GM_ADDR x, GM_ADDR y, const RowScaleTilingData& tiling)
{
    GlobalTensor<T> source;
    GlobalTensor<T> target;
    source.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    target.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    TPipe pipe;
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 1, tiling.tileLength * sizeof(T));
    pipe.InitBuffer(outQueue, 1, tiling.tileLength * sizeof(T));

    int64_t firstRow = GetBlockIdx() * tiling.rowsPerCore;
    int64_t end = Min(firstRow + tiling.rowsPerCore, tiling.rows) * tiling.rowLength;
    for (int64_t offset = firstRow * tiling.rowLength; offset < end; offset += tiling.tileLength) {
        int64_t length = Min(tiling.tileLength, end - offset);
        DataCopyExtParams copy{1, static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0};
        LocalTensor<T> in = inQueue.AllocTensor<T>();
        DataCopyPad(in, source[offset], copy, DataCopyPadExtParams<T>{});
        inQueue.EnQue(in);

        in = inQueue.DeQue<T>();
        LocalTensor<T> out = outQueue.AllocTensor<T>();
        Muls(out, in, static_cast<T>(tiling.scale), length);
        inQueue.FreeTensor(in);
        outQueue.EnQue(out);

        out = outQueue.DeQue<T>();
        DataCopyPad(target[offset], out, copy);
        outQueue.FreeTensor(out);
    }
}

extern "C" __global__ __aicore__ void row_scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(RowScaleTilingData);
    GET_TILING_DATA_WITH_STRUCT(RowScaleTilingData, tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        ScaleRows<float>(x, y, tilingData);
    } else if (TILING_KEY_IS(2)) {
        ScaleRows<half>(x, y, tilingData);
    }
}
