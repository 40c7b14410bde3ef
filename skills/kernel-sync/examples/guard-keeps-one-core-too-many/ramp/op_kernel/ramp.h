template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        if (GetBlockIdx() > data->usedCoreNum) { // expect: core-guard-off-by-one
            return;
        }
        Accumulate();
    }
};
