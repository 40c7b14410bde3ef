#include "plan.h"
int Gather(int rows) { return PlanRows(rows, 8); } // expect: call-breaks-on-merge
