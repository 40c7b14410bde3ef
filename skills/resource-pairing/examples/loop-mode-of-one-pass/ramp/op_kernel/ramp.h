template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        LoopModeParams once;
        once.loop1Size = 1;
        once.loop2Size = 1;
        SetLoopModePara(once, DataCopyMVType::OUT_TO_UB);
        DataCopyPad(tile, xGm, copy, padding);
    }
};
