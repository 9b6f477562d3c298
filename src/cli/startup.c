/* As it loads, OpenBLAS starts a thread for each core. Each spins for a tenth of a second and maps
 * 128 MB; under `ulimit -v`, one that finds no room keeps the process from ending. The library has
 * threads of its own, so OpenBLAS is shown one core. Setting OPENBLAS_NUM_THREADS here would not
 * work: libc resets the environment after this runs. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

/* NULL unless OpenBLAS was built with OpenMP, which also counts the cores as it loads. */
__attribute__((weak)) void omp_set_num_threads(int threads);

static cpu_set_t all_cores;
static bool narrowed;

static void narrow_to_one_core(void)
{
    cpu_set_t this_core;
    CPU_ZERO(&this_core);
    CPU_SET(sched_getcpu(), &this_core);
    narrowed = sched_getaffinity(0, sizeof all_cores, &all_cores) == 0 &&
               sched_setaffinity(0, sizeof this_core, &this_core) == 0;
}

/* This runs before the shared libraries' constructors, and the program's own run after them. */
static void (*const before_libraries)(void)
    __attribute__((section(".preinit_array"), used)) = narrow_to_one_core;

__attribute__((constructor)) static void restore_cores(void)
{
    if (!narrowed)
        return;
    sched_setaffinity(0, sizeof all_cores, &all_cores);
    if (omp_set_num_threads && !getenv("OMP_NUM_THREADS"))
        omp_set_num_threads(CPU_COUNT(&all_cores));
}
