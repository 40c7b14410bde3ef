#include "ramp_tiling.h"

IMPL_OP_OPTILING(Ramp).Tiling(TileRamp);
