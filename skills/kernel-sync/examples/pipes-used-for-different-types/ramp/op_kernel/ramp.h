template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        if constexpr (sizeof(T) == 2) {
            Cast(wide, tile, RoundMode::CAST_NONE, count);
        }
        if constexpr (sizeof(T) == 4) {
            DataCopy(tile, xGm, count);
        }
    }

private:
    GlobalTensor<T> xGm;
    LocalTensor<T> tile;
    LocalTensor<float> wide;
};
