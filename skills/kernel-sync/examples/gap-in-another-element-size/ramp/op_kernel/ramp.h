constexpr int64_t FLOAT_BYTES = 4;

template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        DataCopyExtParams copy{rows, width * sizeof(T),
                               (total - width) * FLOAT_BYTES, 0, 0}; // expect: copy-element-sizes-differ
        Load(copy);
    }
};
