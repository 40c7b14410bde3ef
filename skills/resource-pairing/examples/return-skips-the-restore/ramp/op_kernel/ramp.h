template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        int64_t saved = GetCtrlSpr<60, 60>();
        SetCtrlSpr<60, 60>(0);
        if (rows == 0) {
            return; // expect: mode-not-restored
        }
        Accumulate();
        SetCtrlSpr<60, 60>(saved);
    }
};
