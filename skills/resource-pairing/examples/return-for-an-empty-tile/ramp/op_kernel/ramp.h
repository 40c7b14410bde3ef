template <typename T>
class Ramp {
public:
    __aicore__ inline void Compute(uint32_t tileLength)
    {
        LocalTensor<T> tile = inQueue.AllocTensor<T>();
        if (tileLength == 0) {
            return;
        }
        Abs(tile, tile, tileLength);
        inQueue.FreeTensor(tile);
    }

    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            Compute(length);
        }
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
};
