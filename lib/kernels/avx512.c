#include "kernels/kernels.h"

#if defined(__x86_64__)
#define LANES 16
#include "kernels/loops/table.h"

const cg_kernels cg_avx512_kernels = KERNEL_TABLE("avx512");
#endif
