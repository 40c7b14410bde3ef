template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        DataCopy(tile, xGm, count);
        WaitForLoad();
        Abs(tile, tile, count);
        Adds(tile, tile, one, count);
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
        WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
        DataCopy(yGm, tile, count);
    }

    __aicore__ inline void Clear()
    {
        InitConstValue(tile, zeros);
        DataCopy(yGm, tile, count);
    }

private:
    GlobalTensor<T> xGm;
    GlobalTensor<T> yGm;
    LocalTensor<T> tile;
};
