#pragma once
#include "emulation.h"

namespace emulation {

const Kernel *find_kernel(const char *name);
// One thread may call it at a time.
void run_grid(const Kernel *kernel, Index grid, const void *argument);

}  // namespace emulation
