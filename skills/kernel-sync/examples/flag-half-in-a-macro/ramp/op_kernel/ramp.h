#include "ramp_steps.h"

template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
        Compute();
    }
};
