#pragma once
inline int PlanRows(int rows, int cores) { return rows / cores; }
