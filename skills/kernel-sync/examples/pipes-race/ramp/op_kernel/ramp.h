template <typename T>
class Ramp {
public:
    __aicore__ inline void Load()
    {
        DataCopy(tile, xGm, count);
        Abs(tile, tile, count); // expect: pipes-not-synchronised
    }

    __aicore__ inline void Store()
    {
        if (withRelu) {
            Relu(tile, tile, count);
        }
        DataCopy(yGm, tile, count); // expect: pipes-not-synchronised
    }

    __aicore__ inline void LoadPadded()
    {
        InitConstValue(tile, zeros);
        DataCopyPad(tile, xGm, copy, padding); // expect: pipes-not-synchronised
    }

private:
    GlobalTensor<T> xGm;
    GlobalTensor<T> yGm;
    LocalTensor<T> tile;
};
