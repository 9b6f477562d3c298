/* Work cut between threads. It runs with subnormal numbers flushed to zero. */
#ifndef CG_CORE_PARALLEL_H
#define CG_CORE_PARALLEL_H

#include "core/pool.h"

#include <stdint.h>

/* `worker` is below the thread count, and no two running tasks share one. */
typedef void cg_task(void *context, int64_t task, int worker);

/* Runs tasks 0 to count - 1 in any order. */
void cg_parallel_tasks(int threads, int64_t count, cg_task *task, void *context);

typedef void cg_range(void *context, int64_t begin, int64_t end, int part);

/* Cuts 0 to count - 1 into at most `threads` runs and returns their number: fewer where the items,
 * of about `cost` memory accesses each, are not worth a thread. The cuts depend on the arguments
 * alone, so adding the parts' results in order gives the same bits every time. */
int cg_parallel_ranges(int threads, int64_t count, int64_t cost, cg_range *range, void *context);

/* The floating-point mode that the host called with, even from inside a task. */
uint64_t cg_host_float_mode(void);

#endif
