/* Batches in a fit and an audit, and new samples mapped onto a reference. */
#include "support/audits.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

enum {
    ROWS = 480,
    BATCHES = 4,
    BATCH_ROWS = ROWS / BATCHES
};

static const char *const DONORS[] = {"a", "b", "c", "d"};
static const char *const KINDS[] = {"x", "y", "z"};

/* Equal runs of rows, each shifted in every view by more than the classes differ. */
static int32_t *shift_batches(samples *set, int32_t count, float strength)
{
    int32_t *batch = SCRATCH(int32_t, set->rows);
    for (int32_t view = 0; view < set->view_count; view++) {
        const int64_t columns = set->columns[view];
        const float *shifts = random_floats(count * columns, 50 + (uint64_t)view);
        for (int64_t row = 0; row < set->rows; row++) {
            batch[row] = (int32_t)(row * count / set->rows);
            for (int64_t j = 0; j < columns; j++)
                sample_row(set, view, row)[j] += strength * shifts[batch[row] * columns + j];
        }
    }
    return batch;
}

static corregen_data *in_batches(corregen_data *data, const int32_t *batch,
                                 const char *const *names, int32_t count)
{
    ASSERT_OK(corregen_data_set_batches(data, batch, names, count));
    return data;
}

static corregen_results row_results(int64_t rows)
{
    return (corregen_results){sizeof(corregen_results),
                              .cluster = SCRATCH(int32_t, rows),
                              .confidence = zeros(rows),
                              .batch_state = SCRATCH(int32_t, rows),
                              .unfamiliar = SCRATCH(uint8_t, rows),
                              .label = SCRATCH(int32_t, rows),
                              .label_probability = zeros(rows)};
}

static corregen_model *fitted(const corregen_data *data, int32_t clusters,
                              const corregen_results *results)
{
    corregen_model *model = NULL;
    ASSERT_OK(corregen_fit_data(data, clusters, settings_for(AUTO_KERNELS, "epochs=2"), NULL,
                                results, &model));
    return own_model(model);
}

static corregen_results predicted(const corregen_model *model, const corregen_data *data,
                                  int64_t rows)
{
    const corregen_results results = row_results(rows);
    ASSERT_OK(corregen_model_predict(model, data, NULL, &results));
    return results;
}

static const struct {
    int32_t count;
    float strength;
} studies[] = {{BATCHES, 10}, {BATCHES, 0}, {1, 10}, {40, 10}};

START_TEST(clusters_follow_the_classes_and_not_the_batches)
{
    samples *set = make_samples(2, ROWS);
    const int32_t *batch = shift_batches(set, studies[_i].count, studies[_i].strength);
    const corregen_data *data = in_batches(data_of(set), batch, NULL, studies[_i].count);
    const corregen_results results = row_results(ROWS);
    const corregen_model *model = fitted(data, SAMPLE_CLASSES, &results);
    ck_assert_double_gt(accuracy_of(set, results.cluster), 0.98);
    ASSERT_SAME_BITS(predicted(model, data, ROWS).cluster, results.cluster, ROWS);
}
END_TEST

START_TEST(a_class_that_only_one_batch_has_is_kept)
{
    int64_t *rows = row_range(0, ROWS);
    int64_t count = 0;
    samples *all = make_samples(2, ROWS);
    int32_t *batch = shift_batches(all, BATCHES, 10);
    for (int64_t row = 0; row < ROWS; row++)
        if (all->classes[row] > 0 || batch[row] == 0) {
            batch[count] = batch[row];
            rows[count++] = row;
        }
    const samples *set = select_samples(all, rows, count);
    const corregen_results results = row_results(count);
    fitted(in_batches(data_of(set), batch, NULL, BATCHES), SAMPLE_CLASSES, &results);
    ck_assert_double_gt(accuracy_of(set, results.cluster), 0.98);
}
END_TEST

START_TEST(a_streamed_source_gives_the_same_results)
{
    samples *set = make_samples(2, ROWS);
    const int32_t *batch = shift_batches(set, BATCHES, 10);
    const corregen_source source = source_of(set);
    const corregen_results streamed = row_results(ROWS);
    const corregen_results whole = row_results(ROWS);
    fitted(in_batches(streamed_data_of(&source), batch, DONORS, BATCHES), 3, &streamed);
    fitted(in_batches(data_of(set), batch, DONORS, BATCHES), 3, &whole);
    ASSERT_SAME_BITS(streamed.confidence, whole.confidence, ROWS);
}
END_TEST

START_TEST(a_lone_row_and_a_missing_batch_take_the_batch_that_suits_them)
{
    samples *set = make_samples(2, ROWS);
    int32_t *batch = shift_batches(set, BATCHES, 10);
    batch[7] = BATCHES;
    batch[200] = batch[400] = -1;
    const corregen_results results = row_results(ROWS);
    fitted(in_batches(data_of(set), batch, NULL, BATCHES + 1), SAMPLE_CLASSES, &results);
    ck_assert_double_eq(accuracy_of(set, results.cluster), 1);
    ck_assert_int_eq(results.batch_state[0], CORREGEN_BATCH_CORRECTED);
    ck_assert_int_eq(results.batch_state[BATCHES], CORREGEN_BATCH_SMALL);
    batch[0] = BATCHES + 1;
    ASSERT_FAILS(corregen_data_set_batches(data_of(set), batch, NULL, BATCHES + 1),
                 CORREGEN_ERROR_ARGUMENT, "batch");
}
END_TEST

START_TEST(a_batch_that_is_shuffled_within_has_its_own_rate)
{
    samples *set = cohort_samples((cohort){2, ROWS, 24, 12, 0.2F}, 1);
    const int32_t *batch = shift_batches(set, BATCHES, 10);
    rotate_rows(set, 1, row_range(0, BATCH_ROWS), BATCH_ROWS);
    double rates[BATCHES][2];
    corregen_results results = pair_results(set);
    results.batch_mismatch_rate = rates[0];
    ASSERT_OK(corregen_audit_fit(in_batches(data_of(set), batch, NULL, BATCHES),
                                 settings_for(AUTO_KERNELS, ""), NULL, &results, NULL));
    ck_assert_double_eq_tol(results.mismatch_rate[1], 0.25, 0.03);
    ck_assert_double_gt(rates[0][1], 0.9);
    for (int b = 1; b < BATCHES; b++)
        ck_assert_double_lt(rates[b][1], 0.05);
}
END_TEST

START_TEST(a_new_batch_is_mapped_and_gets_the_references_labels)
{
    samples *all = make_samples(2, ROWS);
    const int32_t *batch = shift_batches(all, BATCHES, 10);
    const samples *reference =
        select_samples(all, row_range(0, ROWS - BATCH_ROWS), ROWS - BATCH_ROWS);
    const samples *query =
        select_samples(all, row_range(ROWS - BATCH_ROWS, BATCH_ROWS), BATCH_ROWS);
    const corregen_data *known = in_batches(data_of(reference), batch, DONORS, BATCHES - 1);
    const corregen_data *fresh = in_batches(data_of(query), batch, DONORS + BATCHES - 1, 1);
    corregen_model *model = fitted(known, SAMPLE_CLASSES, NULL);
    const corregen_results before = predicted(model, fresh, BATCH_ROWS);
    ck_assert_int_eq(before.label[0], -1);

    ASSERT_OK(corregen_model_keep_labels(model, known, reference->classes, KINDS, 3, NULL));
    const corregen_results after = predicted(model, fresh, BATCH_ROWS);
    ck_assert_int_eq(after.batch_state[0], CORREGEN_BATCH_MAPPED);
    ck_assert_str_eq(info_of(model).label_names[2], "z");
    ASSERT_SAME_BITS(after.cluster, before.cluster, BATCH_ROWS);
    ASSERT_SAME_BITS(after.label, query->classes, BATCH_ROWS);
    ck_assert_double_gt(sum_of(after.label_probability, BATCH_ROWS), 0.9 * BATCH_ROWS);
}
END_TEST

START_TEST(a_class_that_the_fit_lacks_is_unfamiliar)
{
    const samples *all = make_samples(2, ROWS);
    int64_t *rows = row_range(0, ROWS);
    int64_t count = 0;
    for (int64_t row = 0; row < ROWS / 2; row++)
        if (all->classes[row] > 0)
            rows[count++] = row;
    const corregen_results results =
        predicted(fitted(data_of(select_samples(all, rows, count)), 2, NULL), data_of(all), ROWS);
    int false_alarms = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        if (all->classes[row] == 0)
            ck_assert(results.unfamiliar[row] && results.confidence[row] == 0);
        else
            false_alarms += results.unfamiliar[row];
    }
    ck_assert_int_le(false_alarms, ROWS / 40);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("batches");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, clusters_follow_the_classes_and_not_the_batches, 0, COUNT_OF(studies));
    tcase_add_test(all, a_class_that_only_one_batch_has_is_kept);
    tcase_add_test(all, a_streamed_source_gives_the_same_results);
    tcase_add_test(all, a_lone_row_and_a_missing_batch_take_the_batch_that_suits_them);
    tcase_add_test(all, a_batch_that_is_shuffled_within_has_its_own_rate);
    tcase_add_test(all, a_new_batch_is_mapped_and_gets_the_references_labels);
    tcase_add_test(all, a_class_that_the_fit_lacks_is_unfamiliar);
    return suite;
}
