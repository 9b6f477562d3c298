#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "kernels/blas_gate.h"

#include "core/error.h"
#include "core/float_mode.h"
#include "core/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

enum {
    BUFFER_MEGABYTES = 129, /* 128 and a page on x86-64; other builds take less */
    THREAD_START_NANOSECONDS = 100000000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t call_left = PTHREAD_COND_INITIALIZER;
static pthread_cond_t emptied = PTHREAD_COND_INITIALIZER;
static int calls;
static int single_threaded_calls;
static int waiting_forks;
static int host_threads;
static atomic_bool memory_is_limited;
static atomic_bool has_buffer;

static bool has_room(int buffers)
{
    const size_t bytes = (size_t)buffers * BUFFER_MEGABYTES << 20;
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

/* Those inside may not have mapped their buffers yet, so room is asked for all. */
static bool may_enter(const cg_openblas *blas)
{
    return calls == 0 ||
           (calls < blas->most_callers && (!memory_is_limited || has_room(calls + 1)));
}

/* Returns the count before. */
static int swap_threads(const cg_openblas *blas, int count)
{
    const int before = blas->get_threads();
    if (count != before)
        blas->set_threads(count);
    return before;
}

cg_blas_call cg_blas_enter(const cg_device *device)
{
    cg_blas_call call = {cg_openblas_get(), !device->host_threads_blas, 0, cg_float_mode()};
    cg_set_float_mode(cg_host_float_mode());
    pthread_mutex_lock(&lock);
    while (waiting_forks > 0 || !may_enter(call.blas))
        pthread_cond_wait(&call_left, &lock);
    calls++;
    if (call.single_threaded && call.blas->threads_are_openmp)
        call.openmp_threads = swap_threads(call.blas, 1);
    else if (call.single_threaded && single_threaded_calls++ == 0)
        host_threads = swap_threads(call.blas, 1);
    pthread_mutex_unlock(&lock);
    if (call.single_threaded)
        cg_set_float_mode(call.float_mode);
    return call;
}

void cg_blas_leave(const cg_blas_call *call)
{
    cg_set_float_mode(cg_host_float_mode());
    pthread_mutex_lock(&lock);
    if (call->single_threaded && call->blas->threads_are_openmp)
        swap_threads(call->blas, call->openmp_threads);
    else if (call->single_threaded && --single_threaded_calls == 0)
        swap_threads(call->blas, host_threads);
    if (--calls == 0)
        pthread_cond_broadcast(&emptied);
    pthread_cond_signal(&call_left);
    pthread_mutex_unlock(&lock);
    cg_set_float_mode(call->float_mode);
}

static void empty_for_fork(void)
{
    pthread_mutex_lock(&lock);
    waiting_forks++;
    while (calls > 0)
        pthread_cond_wait(&emptied, &lock);
}

static void reopen_in_parent(void)
{
    waiting_forks--;
    pthread_cond_broadcast(&call_left);
    pthread_mutex_unlock(&lock);
}

/* The child has none of the threads that were waiting. */
static void reopen_in_child(void)
{
    waiting_forks = 0;
    pthread_cond_init(&call_left, NULL);
    pthread_cond_init(&emptied, NULL);
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(empty_for_fork, reopen_in_parent, reopen_in_child);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static bool map_first_buffer(void)
{
    const int threads = cg_openblas_get()->get_threads();
    const cg_blas_call call = cg_blas_enter(&(cg_device){.threads = 1});
    /* Each of its own threads takes a buffer as it starts, and one that is late would take ours.
     * OpenBLAS has no way to wait for them. */
    if (threads > 1 && !has_room(threads))
        nanosleep(&(struct timespec){.tv_nsec = THREAD_START_NANOSECONDS}, NULL);
    const bool fits = has_room(1);
    const blasint one = 1;
    if (fits) /* a small product may do without a buffer, but this never does */
        call.blas->dpotrf("U", &one, &(double){1}, &one, &(blasint){0}, 1);
    cg_blas_leave(&call);
    return fits;
}

corregen_status cg_blas_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    memory_is_limited = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    if (!has_buffer && map_first_buffer())
        has_buffer = true;
    if (!has_buffer)
        return CG_FAIL(CORREGEN_ERROR_MEMORY,
                       "out of memory: OpenBLAS needs %d MB of address space to work in",
                       BUFFER_MEGABYTES);
    return CORREGEN_OK;
}
