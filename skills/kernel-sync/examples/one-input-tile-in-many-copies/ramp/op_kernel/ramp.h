template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        CopyIn();
        LocalTensor<T> tile = inQueue.DeQue<T>();
        for (int row = 0; row < rows; row++) {
            DataCopy(yGm[row * stride], tile[row * width], width);
        }
        inQueue.FreeTensor(tile);
    }

private:
    TQue<QuePosition::VECIN, 1> inQueue;
    GlobalTensor<T> yGm;
};
