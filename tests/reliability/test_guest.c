/* The library inside someone else's process. `make races` runs the case "threads" under TSan. */
#include "faults.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <cblas.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROWS = 300,
    HOST_BLAS_THREADS = 3
};

/* Large enough for the work to be cut between threads. */
static corregen_settings *shared_work(int threads)
{
    corregen_settings *settings =
        smallest_settings("hidden=130,128 embedding=16 batch_size=150 epochs=2 guide_epoch=0");
    ASSERT_OK(corregen_settings_set_number(settings, "threads", threads));
    return settings;
}

/* Check and the test helpers are not for threads, so a job only notes what happened. */
typedef struct job {
    const samples *set;
    const corregen_settings *settings;
    corregen_model *model;
    const corregen_data *data; /* to predict with `model`; NULL to fit it */
    corregen_status status;
    int32_t cluster[ROWS];
    float confidence[ROWS];
    float match_probability[ROWS * MOST_SAMPLE_VIEWS];
    size_t model_bytes;
} job;

static void *work(void *argument)
{
    job *j = argument;
    const corregen_results results = {sizeof results, j->cluster, j->confidence,
                                      .match_probability = j->match_probability};
    j->status = j->data ? corregen_model_predict(j->model, j->data, j->settings, &results)
                        : corregen_fit(j->set->views, j->set->view_count, 0, j->settings, NULL,
                                       &results, &j->model);
    if (j->status == CORREGEN_OK)
        j->status = corregen_model_save_memory(j->model, NULL, 0, &j->model_bytes);
    return NULL;
}

static void assert_same_job(const job *actual, const job *expected)
{
    ck_assert(actual->status == CORREGEN_OK && expected->status == CORREGEN_OK);
    ASSERT_SAME_BITS(actual->cluster, expected->cluster, ROWS);
    ASSERT_SAME_BITS(actual->confidence, expected->confidence, ROWS);
    ASSERT_SAME_BITS(actual->match_probability, expected->match_probability,
                     COUNT_OF(actual->match_probability));
    assert_same_tape(saved_model(actual->model), saved_model(expected->model));
}

/* Together first, so that the library's first use comes from two threads at once. */
static void assert_together_as_alone(const job jobs[2])
{
    job *together = COPY_OF(jobs, 2);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, work, &together[1]), 0);
    work(&together[0]);
    ck_assert_int_eq(pthread_join(other, NULL), 0);
    for (int i = 0; i < 2; i++) {
        job alone = jobs[i];
        work(&alone);
        assert_same_job(&together[i], &alone);
        if (!alone.data) {
            corregen_model_free(alone.model);
            corregen_model_free(together[i].model);
        }
    }
}

START_TEST(two_trainers_give_the_bits_that_each_gives_alone)
{
    openblas_set_num_threads(HOST_BLAS_THREADS);
    const int blas_threads = openblas_get_num_threads();
    assert_together_as_alone((job[]){{make_samples(2, ROWS), .settings = shared_work(_i)},
                                     {make_samples(3, ROWS), .settings = shared_work(_i)}});
    ck_assert_int_eq(openblas_get_num_threads(), blas_threads);
}
END_TEST

START_TEST(two_threads_share_a_model_and_its_data)
{
    const samples *set = make_samples(2, ROWS);
    const job shared = {set, shared_work(_i), fit(set, shared_work(1))->model,
                        .data = data_of(set)};
    assert_together_as_alone((job[]){shared, shared});
}
END_TEST

static void *fail_elsewhere(void *settings)
{
    (void)corregen_settings_preset(settings, "elsewhere");
    return strstr(corregen_last_error(), "elsewhere") ? settings : NULL;
}

START_TEST(each_thread_has_its_own_last_error)
{
    const corregen_status status = corregen_settings_preset(new_settings(), "this one");
    pthread_t other;
    void *saw_its_own = NULL;
    ck_assert_int_eq(pthread_create(&other, NULL, fail_elsewhere, new_settings()), 0);
    ck_assert_int_eq(pthread_join(other, &saw_its_own), 0);
    ck_assert_ptr_nonnull(saw_its_own);
    ASSERT_FAILS(status, CORREGEN_ERROR_SETTING, "this one");
}
END_TEST

static void assert_decimal_comma(void)
{
    char half[8];
    snprintf(half, sizeof half, "%.1f", 0.5);
    ck_assert_str_eq(half, "0,5");
}

START_TEST(a_decimal_comma_changes_nothing)
{
    const samples *set = make_samples(2, 24);
    const outcome *expected = fit(set, smallest_settings("dropout=0.25"));
    tape *file = saved_model(expected->model);
    /* glibc leaks its copy of LOCPATH in each newlocale, so it stays set no longer than needed. */
    ck_assert_int_eq(setenv("LOCPATH", BUILD_FOLDER "/tests/reliability", 1), 0);
    ck_assert(setlocale(LC_ALL, "de_DE") && unsetenv("LOCPATH") == 0);
    assert_decimal_comma();

    corregen_settings *settings = smallest_settings("dropout=0.25");
    const outcome *actual = fit(set, settings);
    assert_same_outcome(actual, expected);
    assert_same_tape(saved_model(actual->model), file);
    corregen_model *loaded;
    ASSERT_OK(corregen_model_load(rewound(file), NULL, NULL, &loaded));
    ck_assert_str_eq(setting_text(info_of(own_model(loaded)).settings, "dropout"), "0.25");
    ASSERT_FAILS(corregen_settings_set(settings, "rho", "0,5"), CORREGEN_ERROR_SETTING, "rho");
    ASSERT_FAILS(corregen_settings_set_number(settings, "rho", 1.5), CORREGEN_ERROR_SETTING, "1.5");
    assert_decimal_comma();
}
END_TEST

/* Rounds upwards, and neither reads nor writes a subnormal number as zero. */
static bool in_the_hosts_mode(void)
{
    volatile float tiny = FLT_MIN;
    volatile float subnormal = tiny / 4;
    volatile float one = 1;
    return fegetround() == FE_UPWARD && one + tiny > one && subnormal * 4 == tiny;
}

static corregen_status check_the_hosts_state(void *blas_threads, corregen_trainer *trainer,
                                             const corregen_progress *progress)
{
    (void)trainer, (void)progress;
    ck_assert(in_the_hosts_mode());
    ck_assert_int_eq(openblas_get_num_threads(), *(int *)blas_threads);
    return CORREGEN_OK;
}

START_TEST(the_floating_point_mode_and_the_thread_counts_stay_the_hosts)
{
    const samples *set = make_samples(2, ROWS);
    corregen_settings *settings = shared_work(2);
    assign(settings, _i ? "blas_threads=host" : "blas_threads=single");
    openblas_set_num_threads(_i ? 1 : HOST_BLAS_THREADS);
    int blas_threads = openblas_get_num_threads();
#pragma omp parallel num_threads(2)
    fesetround(FE_UPWARD);

    const corregen_callbacks callbacks = {sizeof callbacks, &blas_threads,
                                          .progress = check_the_hosts_state};
    run_and_finish(trainer_for(settings, data_of(set), &callbacks), set);
    check_the_hosts_state(&blas_threads, NULL, NULL);
    int unchanged = 0;
#pragma omp parallel num_threads(2) reduction(+ : unchanged)
    unchanged += in_the_hosts_mode();
    ck_assert_int_eq(unchanged, 2);
}
END_TEST

START_TEST(a_forked_child_predicts_and_fits)
{
    const samples *set = make_samples(2, ROWS);
    const outcome *parents = fit(set, shared_work(_i));
    const corregen_settings *settings = shared_work(2);
    const pid_t child = check_fork();
    if (child == 0) {
        job predicted = {set, settings, parents->model, .data = data_of(set)};
        work(&predicted);
        ASSERT_OK(predicted.status);
        ASSERT_SAME_BITS(predicted.cluster, parents->results.cluster, ROWS);
        ck_assert_double_eq(accuracy_of(set, fit(set, settings)->results.cluster), 1);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *threads = add_case(suite, "threads");
    tcase_add_loop_test(threads, two_trainers_give_the_bits_that_each_gives_alone, 1, 3);
    tcase_add_loop_test(threads, two_threads_share_a_model_and_its_data, 1, 3);
    tcase_add_test(threads, each_thread_has_its_own_last_error);
    TCase *process = add_case(suite, "process");
    tcase_add_test(process, a_decimal_comma_changes_nothing);
    tcase_add_loop_test(process, the_floating_point_mode_and_the_thread_counts_stay_the_hosts, 0,
                        2);
    tcase_add_loop_test(process, a_forked_child_predicts_and_fits, 1, 3);
    return suite;
}
