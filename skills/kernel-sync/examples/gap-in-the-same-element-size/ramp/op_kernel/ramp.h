template <typename T>
class Ramp {
public:
    __aicore__ inline void Process()
    {
        DataCopyExtParams copy{rows, width * sizeof(T), (total - width) * sizeof(T), (aligned - width) / perBlock, 0};
        Load(copy);
    }
};
