#include "plan.h"
int Gather(int rows) { return PlanRows(rows, 8); }
