template <typename T>
class Ramp {
public:
    __aicore__ inline void Compute(LocalTensor<T>& tile)
    {
        Abs(tile, tile, count);
        inQueue.FreeTensor(tile);
    }

    __aicore__ inline void Process()
    {
        LocalTensor<T> tile = inQueue.DeQue<T>();
        Compute(tile);
        inQueue.FreeTensor(tile); // expect: tensor-released-twice
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    TQue<QuePosition::VECOUT, 1> outQueue;
};
