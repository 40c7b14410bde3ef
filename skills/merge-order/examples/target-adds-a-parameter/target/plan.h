#pragma once
inline int PlanRows(int rows, int cores, int align) { return rows / cores / align; }
