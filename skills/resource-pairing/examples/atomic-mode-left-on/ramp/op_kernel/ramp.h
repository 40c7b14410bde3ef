template <typename T>
class Ramp {
public:
    __aicore__ inline void CopyOut()
    {
        SetAtomicAdd<T>(); // expect: mode-not-restored
        DataCopy(yGm, tile, count);
    }

    __aicore__ inline void Process()
    {
        Accumulate();
        CopyOut();
    }
};
