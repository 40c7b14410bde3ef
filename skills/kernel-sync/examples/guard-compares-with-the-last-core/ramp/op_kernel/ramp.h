template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        if (blockIdx >= data->usedCoreNum || blockIdx > data->realCoreNum - 1) {
            return;
        }
        if (blockIdx > data->tailCoreNum) {
            return;
        }
        Accumulate();
    }
};
