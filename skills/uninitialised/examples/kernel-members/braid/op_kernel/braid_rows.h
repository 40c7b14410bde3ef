#include "braid.h"

class BraidRows : public BraidBase {
public:
    __aicore__ inline void Init() { this->row_ = GetBlockIdx(); }
};
