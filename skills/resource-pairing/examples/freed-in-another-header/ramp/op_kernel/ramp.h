template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            LocalTensor<T> result = outQueue.AllocTensor<T>();
            outQueue.EnQue(result);
            CopyOut();
        }
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
};
