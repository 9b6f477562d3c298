#include "core/parallel.h"

#include "core/float_mode.h"
#include "core/numbers.h"

enum {
    LEAST_COST_OF_A_PART = 1 << 13,
    CUT_ALIGNMENT = 16 /* whole vectors and cache lines of floats */
};

typedef struct job {
    cg_task *task;
    void *context;
    int64_t count;
    _Atomic int64_t next;
    uint64_t host_float_mode;
} job;

static _Thread_local const job *running;

uint64_t cg_host_float_mode(void)
{
    return running ? running->host_float_mode : cg_float_mode();
}

/* A worker starts with the task of its own number, and then takes whichever is next. */
static void run_tasks(void *context, int worker)
{
    job *j = context;
    const job *outer = running;
    const uint64_t outer_mode = cg_float_mode();
    running = j;
    cg_set_float_mode(CG_FLUSHING_MODE);
    for (int64_t task = worker; task < j->count; task = j->next++)
        j->task(j->context, task, worker);
    cg_set_float_mode(outer_mode);
    running = outer;
}

void cg_parallel_tasks(int threads, int64_t count, cg_task *task, void *context)
{
    const int workers = (int)cg_max(1, cg_min(threads, count));
    job j = {task, context, count, workers, cg_host_float_mode()};
    cg_pool_run(workers, run_tasks, &j);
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
