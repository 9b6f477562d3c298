/* Input past a limit is refused at once, under caps on memory and time. */
#include "faults.h"
#include "kernels/blas_gate.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

enum {
    MOST_BYTES = 1 << 20,
    MOST_SECONDS = 5
};

#define ASSERT_PAST_LIMIT(call) ASSERT_FAILS(call, CORREGEN_ERROR_LIMIT, "")

static const corregen_allocator *memory;

static void set_caps(void)
{
    memory = &new_meter(MOST_BYTES)->allocator;
    cap_seconds(MOST_SECONDS);
    ASSERT_OK(cg_blas_prepare()); /* OpenBLAS's buffer is not what the cap is for */
    cap_further_memory((size_t)64 * MOST_BYTES);
}

/* Just past the limit, where 32 bits wrap, and where products of sizes overflow. */
static int64_t past(int64_t limit, int how_far)
{
    return (const int64_t[]){limit + 1, ((int64_t)1 << 32) + 4, INT64_MAX}[how_far];
}

/* One float stands behind each claim, so reading before refusing would crash. */
static corregen_status create_data(int32_t view_count, int64_t rows, int64_t columns)
{
    const corregen_matrix *view = matrix_of(zeros(1), rows, columns);
    corregen_data *data;
    return corregen_data_create((const corregen_matrix *[]){view, view}, view_count, memory, &data);
}

static corregen_source shape_of(int32_t view_count, int64_t rows, int64_t columns)
{
    int64_t *widths = SCRATCH(int64_t, 2);
    widths[0] = widths[1] = columns;
    return (corregen_source){sizeof(corregen_source), NULL, rows, view_count, .columns = widths};
}

static corregen_status create_streamed(int32_t view_count, int64_t rows, int64_t columns)
{
    const corregen_source source = shape_of(view_count, rows, columns);
    corregen_data *data;
    return corregen_data_create_streamed(&source, memory, &data);
}

START_TEST(data_past_a_limit_is_refused_unread)
{
    corregen_status (*const creates[])(int32_t, int64_t, int64_t) = {create_data, create_streamed};
    for (int i = 0; i < COUNT_OF(creates); i++) {
        ASSERT_PAST_LIMIT(creates[i](CORREGEN_MAX_VIEWS + 1, 4, 4));
        ASSERT_PAST_LIMIT(creates[i](2, past(CORREGEN_MAX_ROWS, _i), 4));
        ASSERT_PAST_LIMIT(creates[i](2, 4, past(CORREGEN_MAX_COLUMNS, _i)));
    }
}
END_TEST

START_TEST(parts_past_a_limit_are_refused)
{
    const int64_t rows = past(CORREGEN_MAX_ROWS, _i);
    const int64_t columns = past(CORREGEN_MAX_COLUMNS, _i);
    const int64_t batch = past(CORREGEN_MAX_BATCH, _i);
    corregen_encoder *encoder;
    corregen_objective *objective;
    corregen_transport *transport;
    corregen_gmm *gmm;
    ASSERT_PAST_LIMIT(corregen_encoder_create(NULL, columns, 4, memory, &encoder));
    ASSERT_PAST_LIMIT(corregen_encoder_create(NULL, 4, batch, memory, &encoder));
    ASSERT_PAST_LIMIT(corregen_objective_create(NULL, batch, 4, memory, &objective));
    ASSERT_PAST_LIMIT(corregen_objective_create(NULL, 4, columns, memory, &objective));
    ASSERT_PAST_LIMIT(corregen_transport_create(NULL, columns, 4, memory, &transport));
    ASSERT_PAST_LIMIT(corregen_transport_create(NULL, 4, columns, memory, &transport));
    ASSERT_PAST_LIMIT(corregen_gmm_create(NULL, 2, rows, 4, memory, &gmm));
    ASSERT_PAST_LIMIT(corregen_gmm_create(NULL, 2, 4, columns, memory, &gmm));
    ASSERT_PAST_LIMIT(corregen_gmm_create(NULL, CORREGEN_MAX_CLUSTERS + 1, 9999, 4, memory, &gmm));
}
END_TEST

START_TEST(calls_past_a_limit_are_refused)
{
    const int64_t rows = past(CORREGEN_MAX_ROWS, _i);
    const int64_t columns = past(CORREGEN_MAX_COLUMNS, _i);
    const int32_t *labels = SCRATCH(int32_t, 1);
    int64_t *partners = SCRATCH(int64_t, 1);
    corregen_scores scores = CORREGEN_INIT(scores);
    double score = 0;
    ASSERT_PAST_LIMIT(corregen_score_clusters(labels, labels, rows, memory, &scores));
    ASSERT_PAST_LIMIT(corregen_score_partners(labels, labels, partners, 1, rows, &score));
    ASSERT_PAST_LIMIT(corregen_score_auc(zeros(1), 1, SCRATCH(uint8_t, 1), rows, memory, &score));
    ASSERT_PAST_LIMIT(corregen_noise_mismatch(rows, 0.5, 0, memory, partners));
    ASSERT_PAST_LIMIT(corregen_noise_corrupt(zeros(1), rows, 4, 0.5, 0, memory, NULL));
    ASSERT_PAST_LIMIT(corregen_noise_corrupt(zeros(1), 4, columns, 0.5, 0, memory, NULL));
    ASSERT_PAST_LIMIT(corregen_kmeans(matrix_of(zeros(1), rows, 4), 2, CORREGEN_EUCLIDEAN, NULL,
                                      NULL, memory, NULL, NULL, NULL));
    ASSERT_PAST_LIMIT(corregen_fit(make_samples(2, 4)->views, 2, CORREGEN_MAX_CLUSTERS + 1, NULL,
                                   memory, NULL, NULL));
}
END_TEST

START_TEST(networks_past_the_limit_are_refused)
{
    corregen_settings *settings = smallest_settings("hidden=16384,16384,16384,16384,16384");
    corregen_encoder *encoder;
    corregen_trainer *trainer;
    ASSERT_PAST_LIMIT(corregen_encoder_create(NULL, CORREGEN_MAX_COLUMNS, 4, memory, &encoder));
    ASSERT_PAST_LIMIT(
        corregen_trainer_create(settings, data_of(make_samples(2, 4)), NULL, memory, &trainer));
    ASSERT_FAILS(corregen_settings_set(settings, "hidden", "16385"), CORREGEN_ERROR_SETTING, "");
    ASSERT_FAILS(corregen_settings_set_number(settings, "batch_size", CORREGEN_MAX_BATCH + 1),
                 CORREGEN_ERROR_SETTING, "batch_size");
}
END_TEST

/* With malloc, so that the process's own cap is what refuses. */
START_TEST(sizes_within_the_limits_but_not_the_memory_fail_cleanly)
{
    const corregen_allocator *allocator = UNDER_SANITIZERS ? memory : NULL;
    const corregen_source source = shape_of(2, CORREGEN_MAX_ROWS, 4);
    corregen_trainer *trainer;
    corregen_gmm *gmm;
    ASSERT_FAILS(corregen_trainer_create(smallest_settings("preprocess=none"),
                                         streamed_data_of(&source), NULL, allocator, &trainer),
                 CORREGEN_ERROR_MEMORY, "out of memory");
    ASSERT_FAILS(corregen_gmm_create(NULL, CORREGEN_MAX_CLUSTERS, CORREGEN_MAX_ROWS,
                                     CORREGEN_MAX_COLUMNS, allocator, &gmm),
                 CORREGEN_ERROR_MEMORY, "out of memory");
}
END_TEST

START_TEST(the_most_views_are_fitted_saved_and_loaded)
{
    const samples *set = make_samples(2, 24);
    const corregen_matrix *views[CORREGEN_MAX_VIEWS];
    for (int view = 0; view < CORREGEN_MAX_VIEWS; view++)
        views[view] = set->views[view % 2];
    int32_t cluster[24];
    const corregen_results results = {sizeof results, .cluster = cluster};
    corregen_model *model;
    ASSERT_OK(
        corregen_fit(views, CORREGEN_MAX_VIEWS, 0, smallest_settings(""), NULL, &results, &model));
    ck_assert_double_eq(accuracy_of(set, cluster), 1);
    ASSERT_OK(corregen_model_load(rewound(saved_model(own_model(model))), NULL, NULL, &model));
    ck_assert_int_eq(info_of(own_model(model)).views, CORREGEN_MAX_VIEWS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *capped = add_case(suite, "capped");
    tcase_add_checked_fixture(capped, set_caps, NULL);
    tcase_add_loop_test(capped, data_past_a_limit_is_refused_unread, 0, 3);
    tcase_add_loop_test(capped, parts_past_a_limit_are_refused, 0, 3);
    tcase_add_loop_test(capped, calls_past_a_limit_are_refused, 0, 3);
    tcase_add_test(capped, networks_past_the_limit_are_refused);
    tcase_add_test(capped, sizes_within_the_limits_but_not_the_memory_fail_cleanly);
    tcase_add_test(add_case(suite, "free"), the_most_views_are_fitted_saved_and_loaded);
    return suite;
}
