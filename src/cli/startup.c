/* As it loads, OpenBLAS starts a thread for each core, and each maps 128 MB. Under `ulimit -v` that
 * takes the room that the fit needs, and a thread that finds none keeps the process from ending.
 * The tool does not need those threads, so under such a limit OpenBLAS is shown one core. Setting
 * OPENBLAS_NUM_THREADS here would not work: libc resets the environment after this runs. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */

#include <sched.h>
#include <stdbool.h>
#include <sys/resource.h>

static cpu_set_t all_cores;
static bool narrowed;

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void narrow_to_one_core(void)
{
    if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA))
        return;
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
    if (narrowed)
        sched_setaffinity(0, sizeof all_cores, &all_cores);
}
