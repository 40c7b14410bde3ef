#pragma once
inline int PlanRows(int rows, int cores, int align = 1) { return rows / cores / align; }
