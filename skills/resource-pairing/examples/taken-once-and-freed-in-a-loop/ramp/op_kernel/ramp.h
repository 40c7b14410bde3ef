template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        LocalTensor<T> tile = inQueue.AllocTensor<T>();
        for (int i = 0; i < tiles; i++) {
            Fill(tile, i);
            inQueue.FreeTensor(tile); // expect: tensor-released-twice
        }
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
};
