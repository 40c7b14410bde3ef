template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            LocalTensor<T> tile = inQueue.AllocTensor<T>();
            if (IsMasked(i)) {
                continue; // expect: tensor-not-freed
            }
            LocalTensor<T> result = outQueue.AllocTensor<T>(); // expect: tensor-not-freed
            Fill(result, tile);
            inQueue.FreeTensor(tile);
        }
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
};
