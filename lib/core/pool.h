/* The one place that starts threads: a pool that all callers in the process share.
 *
 * It is not OpenMP's, because libgomp hangs in a forked child, ends the process when it cannot
 * start a thread, and spins while it waits, which starves whoever shares the cores. */
#ifndef CG_CORE_POOL_H
#define CG_CORE_POOL_H

#define CG_MAX_THREADS 256

typedef void cg_share(void *context, int index);

/* Runs shares 0 to count - 1, for a count of 1 to CG_MAX_THREADS. The caller runs share 0, and then
 * each share that no thread of the pool has begun, so shares must not wait for each other. */
void cg_pool_run(int count, cg_share *share, void *context);

#endif
