#define LANES 4
#include "kernels/loops/table.h"

const cg_kernels cg_portable_kernels = KERNEL_TABLE("portable");
