template <typename T>
class Ramp {
public:
    __aicore__ inline void CopyIn()
    {
        LocalTensor<T> tile = inQueue.AllocTensor<T>();
        DataCopy(tile, xGm, count);
        inQueue.EnQue(tile);
    }

    __aicore__ inline void Compute()
    {
        LocalTensor<T> tile = inQueue.DeQue<T>();
        LocalTensor<T> scratch = scratchBuffer.AllocTensor<T>();
        LocalTensor<T> result = outQueue.AllocTensor<T>();
        Fill(result, tile, scratch);
        outQueue.EnQue(result);
        outQueue.DeQue<T>();
        if (isLast) {
            inQueue.FreeTensor(tile);
        }
        if (!isLast) {
            inQueue.FreeTensor(tile);
        }
        outQueue.FreeTensor(result);
    }

    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            CopyIn();
            Compute();
        }
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> scratchBuffer;
};
