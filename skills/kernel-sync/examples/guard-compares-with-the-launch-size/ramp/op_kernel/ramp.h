class Ramp {
public:
    __aicore__ inline void Init()
    {
        coreNum = GetBlockNum();
    }

    __aicore__ inline void Process()
    {
        if (GetBlockIdx() > coreNum) {
            return;
        }
        Accumulate();
    }
};
