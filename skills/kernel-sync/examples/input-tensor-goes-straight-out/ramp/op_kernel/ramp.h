template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            CopyIn(i);
            LocalTensor<T> tile = inQueue.DeQue<T>();
            DataCopy(yGm[i * count], tile, count); // expect: input-tensor-copied-out
            inQueue.FreeTensor(tile);
        }
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    GlobalTensor<T> yGm;
};
