/* What threads=0 picks, and the pool's threads. */
#include "core/cores.h"
#include "core/parallel.h"
#include "faults.h"
#include "support/expect.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Each folder under cgroups/ stands for the root of a machine. */
static const struct {
    const char *root;
    int64_t cores;
} quotas[] = {
    {"tests/reliability/cgroups/v2_parent_has_2.5", 3},
    {"tests/reliability/cgroups/v1_container_has_0.5", 1},
    {"tests/reliability/cgroups/none", INT64_MAX},
    {"tests/reliability/cgroups/missing", INT64_MAX},
};

START_TEST(the_tightest_quota_is_found_and_rounded_up)
{
    ck_assert_int_eq(cg_cpu_quota(quotas[_i].root), quotas[_i].cores);
}
END_TEST

static int default_threads(void)
{
    corregen_system system = CORREGEN_INIT(system);
    ASSERT_OK(corregen_system_describe(&system));
    return system.threads;
}

START_TEST(the_default_follows_what_the_host_tells_openmp)
{
    ck_assert_int_eq(setenv("OMP_NUM_THREADS", "5,2", 1), 0);
    omp_set_num_threads(7);
    ck_assert_int_eq(default_threads(), 5);
    omp_set_num_threads(3);
    ck_assert_int_eq(default_threads(), 3);
}
END_TEST

enum {
    TASKS = 1000
};

static void count_run(void *runs, int64_t task, int worker)
{
    (void)worker;
    ((atomic_int *)runs)[task]++;
}

/* With _i = 1 there is no room for a thread's stack. */
START_TEST(every_task_runs_once_even_if_no_thread_can_start)
{
    static atomic_int runs[TASKS];
    if (_i)
        cap_further_memory(1 << 19);
    for (int threads = 1; threads <= 8; threads++)
        cg_parallel_tasks(threads, TASKS, count_run, runs);
    for (int i = 0; i < TASKS; i++)
        ck_assert_int_eq(runs[i], 8);
}
END_TEST

/* Task 0 is the caller's, and by waiting it leaves task 1 to the pool. */
static void note_if_blocked(void *answer, int64_t task, int worker)
{
    (void)worker;
    atomic_int *blocked = answer;
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    blocked[task] = sigismember(&mask, SIGINT);
    while (blocked[1] < 0)
        sched_yield();
}

START_TEST(the_pool_leaves_signals_to_the_hosts_threads)
{
    atomic_int blocked[] = {-1, -1};
    cg_parallel_tasks(2, 2, note_if_blocked, blocked);
    ck_assert(blocked[0] == 0 && blocked[1] == 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cores");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, the_tightest_quota_is_found_and_rounded_up, 0, COUNT_OF(quotas));
    tcase_add_test(all, the_default_follows_what_the_host_tells_openmp);
    tcase_add_loop_test(all, every_task_runs_once_even_if_no_thread_can_start, 0, 2);
    tcase_add_test(all, the_pool_leaves_signals_to_the_hosts_threads);
    return suite;
}
