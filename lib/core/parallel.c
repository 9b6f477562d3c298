#include "core/parallel.h"

#include "core/numbers.h"

#include <omp.h>

enum {
    LEAST_COST_OF_A_PART = 1 << 15,
    CUT_ALIGNMENT = 16 /* whole vectors and cache lines of floats */
};

/* Sinkhorn's products are often subnormal, which costs a hundred cycles each unless flushed. */
#if defined(__x86_64__)
#include <xmmintrin.h>

static uint64_t swap_float_mode(uint64_t mode)
{
    const uint64_t before = _mm_getcsr();
    _mm_setcsr((unsigned)mode);
    return before;
}
#define FLUSHING_MODE 0x9fc0U /* round to nearest, no traps, flush inputs and outputs */
#elif defined(__aarch64__)
static uint64_t swap_float_mode(uint64_t mode)
{
    uint64_t before = 0;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(before) : "r"(mode) : "memory");
    return before;
}
#define FLUSHING_MODE (1U << 24)
#else
static uint64_t swap_float_mode(uint64_t mode)
{
    return mode;
}
#define FLUSHING_MODE 0U
#endif

int cg_default_threads(void)
{
    return (int)cg_min(omp_get_max_threads(), CG_MAX_THREADS);
}

static void run_task(cg_task *task, void *context, int64_t index, int worker)
{
    const uint64_t host_mode = swap_float_mode(FLUSHING_MODE);
    task(context, index, worker);
    swap_float_mode(host_mode);
}

void cg_parallel_tasks(int threads, int64_t count, cg_task *task, void *context)
{
    if (threads <= 1 || count <= 1) {
        for (int64_t i = 0; i < count; i++)
            run_task(task, context, i, 0);
    } else if (count <= threads) {
        /* The same thread gets the same task each time, and finds its data in its own cache. */
#pragma omp parallel for num_threads(threads) schedule(static, 1)
        for (int64_t i = 0; i < count; i++)
            run_task(task, context, i, (int)i);
    } else {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (int64_t i = 0; i < count; i++)
            run_task(task, context, i, omp_get_thread_num());
    }
}

typedef struct cut {
    cg_range *range;
    void *context;
    int64_t count;
    int64_t length;
} cut;

static void run_part(void *context, int64_t part, int worker)
{
    (void)worker;
    const cut *c = context;
    c->range(c->context, part * c->length, cg_min(c->count, (part + 1) * c->length), (int)part);
}

int cg_parallel_ranges(int threads, int64_t count, int64_t cost, cg_range *range, void *context)
{
    if (count == 0)
        return 0;
    const int64_t worthwhile = count / cg_divide_up(LEAST_COST_OF_A_PART, cg_max(cost, 1));
    const int64_t share = cg_divide_up(count, cg_max(1, cg_min(threads, worthwhile)));
    cut c = {range, context, count, cg_divide_up(share, CUT_ALIGNMENT) * CUT_ALIGNMENT};
    const int parts = (int)cg_divide_up(count, c.length);
    cg_parallel_tasks(threads, parts, run_part, &c);
    return parts;
}
