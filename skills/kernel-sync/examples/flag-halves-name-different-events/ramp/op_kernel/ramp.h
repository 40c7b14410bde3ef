template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0); // expect: flag-unpaired
        WaitFlag<HardEvent::MTE3_V>(EVENT_ID0); // expect: flag-unpaired
    }
};
