template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        LocalTensor<T> result = outQueue.DeQue<T>();
        DataCopy(yGm, result, count);
        inQueue.FreeTensor(result); // expect: tensor-wrong-queue
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
};
