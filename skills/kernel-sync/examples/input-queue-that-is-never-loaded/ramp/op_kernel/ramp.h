template <typename T>
class Ramp {
public:
    __aicore__ inline void Reserve()
    {
        LocalTensor<T> tile = queue.AllocTensor<T>();
        queue.EnQue(tile);
    }

    __aicore__ inline void Process()
    {
        for (int i = 0; i < tiles; i++) {
            Reserve();
            LocalTensor<T> tile = queue.DeQue<T>();
            DataCopy(yGm[i * count], tile, count);
            queue.FreeTensor(tile);
        }
    }

private:
    TQue<QuePosition::VECIN, 1> queue;
    GlobalTensor<T> yGm;
};
