/* The AVX-512 version's loops without its instructions, so that every CPU tests them. */
#include "fixture.h"

#define LANES 16
#include "kernels/loops/table.h"

const cg_kernels wide_kernels = KERNEL_TABLE("wide");
