template <typename T>
class Ramp {
public:
    __aicore__ inline void Init()
    {
        Prepare();
        if (accumulates) {
            SetAtomicAdd<T>();
        }
    }

    __aicore__ inline void Process()
    {
        Accumulate();
        if (accumulates) {
            SetAtomicNone();
        }
    }
};

struct TakeLargest {
    __aicore__ inline void operator()() { SetAtomicMax<float>(); }
};
