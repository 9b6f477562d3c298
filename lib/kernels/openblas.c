#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "kernels/openblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Some builds rename their symbols: SciPy's has -DBLAS_SYMBOL_PREFIX=scipy_ among its flags. */
#ifndef BLAS_SYMBOL_PREFIX
#define BLAS_SYMBOL_PREFIX
#endif
#define PASTE(prefix, name) prefix##name
#define JOIN(prefix, name)  PASTE(prefix, name)
#define SYMBOL(name)        JOIN(BLAS_SYMBOL_PREFIX, name)
#define QUOTE(name)         #name
#define STRING(name)        QUOTE(name)

#define DECLARE(name) cg_##name SYMBOL(name##_);
CG_OPENBLAS_ROUTINES(DECLARE)

/* Present in a build for OpenMP, which follows the calling thread's count and not its own. */
__attribute__((weak)) int omp_get_max_threads(void);
__attribute__((weak)) void omp_set_num_threads(int count);

static cg_openblas blas;

/* Leaves `routine` as it was linked where OpenBLAS is no shared library of its own. */
static void look_up(void *library, const char *name, void *routine)
{
    void *found = library ? dlsym(library, name) : NULL;
    if (found)
        memcpy(routine, &found, sizeof found);
}

static void bind_routines(void)
{
    Dl_info place; /* the core's name is a string inside OpenBLAS */
    void *library =
        dladdr(blas.core, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
#define BIND(name)                                                                                 \
    blas.name = SYMBOL(name##_);                                                                   \
    look_up(library, STRING(SYMBOL(name##_)), &blas.name);
    CG_OPENBLAS_ROUTINES(BIND)
}

/* Its table has two work buffers for each of MAX_THREADS, of which its own threads may hold half.
 * A serial build names no such number, and is not safe to call from two threads. */
static int most_callers(const char *config)
{
    static const char key[] = "MAX_THREADS=";
    const char *found = strstr(config, key);
    return found ? (int)strtol(found + strlen(key), NULL, 10) : 1;
}

static void describe(void)
{
    /* OpenBLAS rewrites one static buffer in each call. */
    strncpy(blas.config, SYMBOL(openblas_get_config)(), sizeof blas.config - 1);
    blas.core = SYMBOL(openblas_get_corename)();
    blas.most_callers = most_callers(blas.config);
    blas.threads_are_openmp =
        SYMBOL(openblas_get_parallel)() == OPENBLAS_OPENMP && omp_set_num_threads;
    blas.get_threads =
        blas.threads_are_openmp ? omp_get_max_threads : SYMBOL(openblas_get_num_threads);
    blas.set_threads =
        blas.threads_are_openmp ? omp_set_num_threads : SYMBOL(openblas_set_num_threads);
    bind_routines();
}

const cg_openblas *cg_openblas_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &blas;
}
