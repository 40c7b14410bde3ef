template <typename T>
class Ramp {
public:
    __aicore__ inline void Compute()
    {
        LocalTensor<T> result = outQueue.AllocTensor<T>();
        outQueue.EnQue(result);
        outQueue.FreeTensor(result);
    }

    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            Compute();
            LocalTensor<T> result = outQueue.DeQue<T>();
            DataCopy(yGm[i * count], result, count);
        }
    }

private:
    TQue<QuePosition::VECOUT, 1> outQueue;
};
