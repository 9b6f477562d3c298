/* How many cores the process may use. */
#ifndef CG_CORE_CORES_H
#define CG_CORE_CORES_H

#include <stdint.h>

/* OMP_NUM_THREADS, or else the cores of the affinity mask, within the CPU quota. */
int cg_default_threads(void);

/* The tightest CPU quota of this process's control group and those above it, in cores, rounded up;
 * INT64_MAX if there is none. `root` stands before /proc and /sys. */
int64_t cg_cpu_quota(const char *root);

#endif
