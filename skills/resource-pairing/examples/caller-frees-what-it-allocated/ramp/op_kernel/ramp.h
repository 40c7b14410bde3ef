template <typename T>
class Ramp {
public:
    __aicore__ inline void Store(int i)
    {
        LocalTensor<T> result = outQueue.DeQue<T>();
        DataCopy(yGm[i * count], result, count);
    }

    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            LocalTensor<T> result = outQueue.AllocTensor<T>();
            ComputeAndEnqueue(result);
            Store(i);
            outQueue.FreeTensor(result);
        }
    }

private:
    TQue<QuePosition::VECOUT, 1> outQueue;
};
