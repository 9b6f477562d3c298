/* Sharing OpenBLAS with a host: its threads, its buffers and its names. */
#include "faults.h"
#include "kernels/blas_gate.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <float.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROWS = 300,
    SIDE = 256, /* of a product that OpenBLAS cuts between its threads */
    CALLERS = 300,
    FORKS = 20
};

static corregen_settings *shared_work(void)
{
    return smallest_settings("hidden=130,128 embedding=16 batch_size=150 epochs=1 threads=4");
}

static void assert_exits_well(pid_t child)
{
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}

/* Another BLAS that the host loaded first, as GSL's. Only the host's own calls may reach it. */
static atomic_int calls_of_the_other_blas;

#define OTHER_BLAS(name)                                                                           \
    void other_##name(void) __asm__(#name);                                                        \
    void other_##name(void)                                                                        \
    {                                                                                              \
        calls_of_the_other_blas++;                                                                 \
    }
OTHER_BLAS(cblas_sgemm)
OTHER_BLAS(cblas_dgemm)
OTHER_BLAS(sgemm_)

START_TEST(another_blas_in_the_process_is_never_called)
{
    const samples *set = make_samples(2, ROWS);
    ck_assert_double_gt(accuracy_of(set, fit(set, shared_work())->results.cluster), 0.9);
    ck_assert_int_eq(calls_of_the_other_blas, 0);
}
END_TEST

static void assert_products_keep_subnormals(void)
{
    double *tiny = SCRATCH(double, SIDE *SIDE);
    double *identity = SCRATCH(double, SIDE *SIDE);
    double *product = SCRATCH(double, SIDE *SIDE);
    const blasint side = SIDE;
    for (int64_t i = 0; i < side; i++) {
        tiny[i * side + i] = DBL_MIN / 4;
        identity[i * side + i] = 1;
    }
    cg_openblas_get()->dgemm("N", "N", &side, &side, &side, &(double){1}, tiny, &side, identity,
                             &side, &(double){0}, product, &side, 1, 1);
    ASSERT_SAME_BITS(product, tiny, (int64_t)side * side);
}

START_TEST(after_a_fork_the_hosts_products_keep_their_subnormals)
{
    const samples *set = make_samples(2, ROWS);
    corregen_settings *settings = shared_work();
    assign(settings, _i ? "blas_threads=host" : "blas_threads=single");
    const corregen_model *model = fit(set, settings)->model;
    openblas_set_num_threads(3);
    const pid_t child = check_fork(); /* ends OpenBLAS's threads in both processes */
    const corregen_results results = {sizeof results, .cluster = SCRATCH(int32_t, ROWS)};
    ASSERT_OK(corregen_model_predict(model, data_of(set), settings, &results));
    assert_products_keep_subnormals();
    if (child == 0)
        _exit(EXIT_SUCCESS);
    assert_exits_well(child);
}
END_TEST

static atomic_int arrived;
static atomic_int inside;
static atomic_int too_many;

/* Stays until every caller has come to the gate. */
static void *call_blas(void *unused)
{
    arrived++;
    const cg_blas_call call = cg_blas_enter(&(cg_device){.threads = 1});
    too_many += ++inside > call.blas->most_callers;
    while (arrived < CALLERS)
        sched_yield();
    inside--;
    cg_blas_leave(&call);
    return unused;
}

START_TEST(no_more_callers_enter_than_it_was_built_for)
{
    ASSERT_OK(cg_blas_prepare());
    pthread_t callers[CALLERS];
    int failures = 0;
    for (int i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, call_blas, NULL), 0);
    for (int i = 0; i < CALLERS; i++)
        failures += pthread_join(callers[i], NULL) != 0;
    ck_assert(failures == 0 && too_many == 0);
}
END_TEST

static void *keep_calling(void *finished)
{
    while (!*(atomic_bool *)finished) {
        const cg_blas_call call = cg_blas_enter(&(cg_device){.threads = 1});
        arrived++;
        inside++;
        sched_yield();
        inside--;
        cg_blas_leave(&call);
    }
    return NULL;
}

START_TEST(a_fork_waits_for_the_calls_inside)
{
    ASSERT_OK(cg_blas_prepare());
    atomic_bool finished = false;
    pthread_t caller;
    ck_assert_int_eq(pthread_create(&caller, NULL, keep_calling, &finished), 0);
    for (int i = 0; i < FORKS; i++) {
        for (const int before = arrived; arrived == before;)
            sched_yield();
        const pid_t child = fork();
        if (child == 0) {
            const cg_blas_call call = cg_blas_enter(&(cg_device){.threads = 1});
            cg_blas_leave(&call);
            _exit(inside);
        }
        assert_exits_well(child);
    }
    finished = true;
    ck_assert_int_eq(pthread_join(caller, NULL), 0);
}
END_TEST

/* Room for no buffer, and then for one, which four threads must share. */
START_TEST(little_address_space_gives_a_result_or_an_error)
{
    const samples *set = make_samples(2, ROWS);
    const corregen_settings *settings = shared_work();
    const corregen_results results = {sizeof results, .cluster = SCRATCH(int32_t, ROWS)};
    openblas_set_num_threads(1);
    cap_further_memory((size_t)(_i ? 190 : 60) << 20);
    const corregen_status status = corregen_fit(set->views, 2, 0, settings, NULL, &results, NULL);
    if (_i == 0 && !UNDER_SANITIZERS) {
        ASSERT_FAILS(status, CORREGEN_ERROR_MEMORY, "OpenBLAS");
    } else {
        ASSERT_OK(status);
        ck_assert_double_gt(accuracy_of(set, results.cluster), 0.9);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("openblas");
    TCase *all = add_case(suite, "all");
    tcase_add_test(all, another_blas_in_the_process_is_never_called);
    tcase_add_loop_test(all, after_a_fork_the_hosts_products_keep_their_subnormals, 0, 2);
    tcase_add_test(all, no_more_callers_enter_than_it_was_built_for);
    tcase_add_test(all, a_fork_waits_for_the_calls_inside);
    tcase_add_loop_test(all, little_address_space_gives_a_result_or_an_error, 0, 2);
    return suite;
}
