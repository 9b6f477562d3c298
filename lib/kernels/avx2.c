#include "kernels/kernels.h"

#if defined(__x86_64__)
#define LANES 8
#include "kernels/loops/table.h"

const cg_kernels cg_avx2_kernels = KERNEL_TABLE("avx2");
#endif
