template <typename T>
class WideRamp {
public:
    __aicore__ inline void Process()
    {
        Clear();
        SyncAll();
        Accumulate();
    }
};

template <typename T>
class RowRamp {
public:
    __aicore__ inline void Process()
    {
        Accumulate();
    }
};
