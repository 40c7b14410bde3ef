template <typename T>
class Ramp {
public:
    __aicore__ inline void CopyOut()
    {
        Write();
        SetFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
    }

    __aicore__ inline void Process()
    {
        SetFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
        for (int i = 0; i < tiles; i++) {
            WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
            CopyOut();
        }
        WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
    }
};
