/* What `auto` chooses, and the graph clustering that it ends with. */
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>

enum {
    ROWS = 240,
    CLASSES = 6
};

DEFINE_RELEASE(model)

static corregen_settings *chosen_for(const samples *set, const char *assignments)
{
    corregen_settings *settings = settings_for(AUTO_KERNELS, assignments);
    ASSERT_OK(corregen_settings_auto(settings, data_of(set)));
    return settings;
}

static double number_of(const corregen_settings *settings, const char *key)
{
    double value = 0;
    ASSERT_OK(corregen_settings_get_number(settings, key, &value));
    return value;
}

typedef struct fitted {
    corregen_model *model;
    corregen_model_info info;
    int32_t *cluster;
    float *confidence;
} fitted;

static fitted fit(const samples *set, int32_t clusters, const char *assignments)
{
    fitted f = {.info = CORREGEN_INIT(f.info),
                .cluster = SCRATCH(int32_t, set->rows),
                .confidence = zeros(set->rows)};
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = f.cluster;
    results.confidence = f.confidence;
    corregen_settings *settings = settings_for(
        AUTO_KERNELS, "hidden=16 embedding=8 epochs=12 batch_size=40 rho=0.2 pair_share=0.2");
    assign(settings, assignments);
    ASSERT_OK(
        corregen_fit(set->views, set->view_count, clusters, settings, NULL, &results, &f.model));
    own(f.model, release_model);
    ASSERT_OK(corregen_model_describe(f.model, &f.info));
    return f;
}

static fitted predict(const corregen_model *model, const samples *set)
{
    const fitted f = {.cluster = SCRATCH(int32_t, set->rows), .confidence = zeros(set->rows)};
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = f.cluster;
    results.confidence = f.confidence;
    ASSERT_OK(
        corregen_model_predict(model, data_of(set), settings_for(AUTO_KERNELS, ""), &results));
    return f;
}

/* Word counts: each class uses its own share of a wide vocabulary. */
static void replace_by_counts(samples *set, int32_t view)
{
    const int64_t words = 300;
    const float *draws = random_floats(set->rows * words, 3 + (uint64_t)view);
    float *counts = zeros(set->rows * words);
    for (int64_t cell = 0; cell < set->rows * words; cell++) {
        const float threshold = cell % words % CLASSES == set->classes[cell / words] ? 0.4F : 0.96F;
        counts[cell] = draws[cell] > threshold ? 1 : 0;
    }
    set->values[view] = counts;
    set->columns[view] = words;
    set->matrices[view] = corregen_matrix_of(counts, set->rows, words);
}

START_TEST(preprocessing_follows_the_values)
{
    samples *set = linked_samples(60, CLASSES, 1);
    ck_assert_str_eq(setting_text(chosen_for(set, "rho=0 pair_share=0"), "preprocess"),
                     "center,center");
    for (int64_t i = 0; i < set->rows; i++) {
        sample_row(set, 0, i)[0] *= 1000;
        for (int64_t j = 0; j < set->columns[1]; j++)
            sample_row(set, 1, i)[j] = fabsf(sample_row(set, 1, i)[j]);
    }
    ck_assert_str_eq(setting_text(chosen_for(set, "rho=0 pair_share=0"), "preprocess"),
                     "standardize,root");
    replace_by_counts(set, 1);
    const corregen_settings *settings = chosen_for(set, "rho=0 pair_share=0");
    ck_assert_str_eq(setting_text(settings, "preprocess"), "standardize,tfidf");
    ck_assert_str_eq(setting_text(settings, "components"), "14,30");
}
END_TEST

START_TEST(rho_follows_the_mismatch_rate)
{
    samples *set = linked_samples(ROWS, CLASSES, 1);
    ck_assert_double_eq(number_of(chosen_for(set, ""), "rho"), 0.1);
    mismatch_samples(set, 0.35);
    const corregen_settings *settings = chosen_for(set, "");
    ck_assert_double_eq_tol(number_of(settings, "rho"), 0.35, 0.12);
}
END_TEST

START_TEST(choices_build_on_the_hosts_keys)
{
    const corregen_settings *settings =
        chosen_for(linked_samples(60, CLASSES, 1), "epochs=12 rho=0.7 clustering=paper");
    ck_assert_double_eq(number_of(settings, "epochs"), 12);
    ck_assert_double_eq(number_of(settings, "warmup_epochs"), 2);
    ck_assert_double_eq(number_of(settings, "rho"), 0.7);
    ck_assert_str_eq(setting_text(settings, "clustering"), "paper");
}
END_TEST

START_TEST(mismatched_rows_are_clustered_and_new_ones_follow)
{
    samples *set = linked_samples(ROWS, CLASSES, 1);
    mismatch_samples(set, 0.4);
    const fitted f = fit(set, CLASSES, "");
    ck_assert_double_gt(accuracy_of(set, f.cluster), 0.95);
    const fitted again = predict(f.model, set);
    ASSERT_SAME_BITS(again.cluster, f.cluster, ROWS);

    samples *fresh = linked_samples(ROWS, CLASSES, 2);
    mismatch_samples(fresh, 0.4);
    const fitted all = predict(f.model, fresh);
    ck_assert_double_gt(accuracy_of(fresh, all.cluster), 0.95);
    const fitted some = predict(f.model, select_samples(fresh, row_range(187, 7), 7));
    ASSERT_SAME_BITS(some.cluster, all.cluster + 187, 7);
    ASSERT_CLOSE(some.confidence, all.confidence + 187, 7, 1e-5);
}
END_TEST

/* The audit doubts many of these right pairs, and view 0 cannot stand in for them. */
START_TEST(a_noisy_first_view_leaves_the_second_its_say)
{
    samples *set = linked_samples(600, CLASSES, 1);
    const int64_t cells = set->rows * set->columns[0];
    const float *noise = random_floats(cells, 9);
    for (int64_t cell = 0; cell < cells; cell++)
        set->values[0][cell] += 20 * noise[cell];
    ck_assert_double_gt(accuracy_of(set, fit(set, CLASSES, "").cluster), 0.9);
}
END_TEST

START_TEST(rows_beyond_the_reference_sample_are_assigned)
{
    const samples *set = linked_samples(1000, CLASSES, 1);
    const fitted f = fit(set, CLASSES, "reference_rows=120 epoch_rows=200");
    ck_assert_int_le(f.info.reference_rows, 120 / 5);
    ck_assert_double_gt(accuracy_of(set, f.cluster), 0.95);
}
END_TEST

START_TEST(samples_are_clustered_from_the_views_they_have)
{
    samples *set = linked_samples(ROWS, CLASSES, 1);
    for (int64_t i = 0; i < ROWS; i++)
        if (i / CLASSES % 3 < 2)
            make_absent(set, (int32_t)(i / CLASSES % 3), i);
    ck_assert_double_gt(accuracy_of(set, fit(set, CLASSES, "").cluster), 0.95);
}
END_TEST

START_TEST(sparse_counts_give_the_bits_of_dense_ones)
{
    samples *set = linked_samples(120, CLASSES, 1);
    for (int32_t view = 0; view < 2; view++)
        replace_by_counts(set, view);
    const fitted dense = fit(set, CLASSES, "");
    ck_assert_double_gt(accuracy_of(set, dense.cluster), 0.95);
    for (int32_t view = 0; view < 2; view++)
        set->views[view] = stored_as(&set->matrices[view], LAYOUT_CSR);
    ASSERT_SAME_BITS(fit(set, CLASSES, "").confidence, dense.confidence, set->rows);
}
END_TEST

START_TEST(the_data_choose_the_cluster_count)
{
    const fitted f = fit(linked_samples(ROWS, CLASSES, 1), 0, "");
    ck_assert_int_eq(f.info.clusters, CLASSES);
    ck_assert_int_gt(f.info.candidate_count, CLASSES);
    ck_assert_int_eq(f.info.candidates[CLASSES - 2], CLASSES);
    for (int32_t c = 0; c < f.info.candidate_count; c++)
        ck_assert_double_le(f.info.candidate_scores[c], f.info.candidate_scores[CLASSES - 2]);
}
END_TEST

START_TEST(a_few_rows_can_each_be_a_cluster)
{
    const fitted f = fit(linked_samples(_i, CLASSES, 1), _i, "");
    ck_assert_int_eq(f.info.clusters_found, _i);
    ASSERT_FINITE(f.confidence, _i);
}
END_TEST

START_TEST(identical_rows_make_one_cluster)
{
    samples *set = linked_samples(40, CLASSES, 1);
    for (int32_t view = 0; view < 2; view++)
        set->matrices[view].row_stride = 0;
    const fitted f = fit(set, 3, "");
    ck_assert_int_eq(f.info.clusters_found, 1);
    for (int64_t i = 0; i < set->rows; i++)
        ck_assert_int_eq(f.cluster[i], f.cluster[0]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("auto");
    TCase *choices = add_case(suite, "choices");
    tcase_add_test(choices, preprocessing_follows_the_values);
    tcase_add_test(choices, rho_follows_the_mismatch_rate);
    tcase_add_test(choices, choices_build_on_the_hosts_keys);
    TCase *clustering = add_case(suite, "clustering");
    tcase_add_test(clustering, mismatched_rows_are_clustered_and_new_ones_follow);
    tcase_add_test(clustering, a_noisy_first_view_leaves_the_second_its_say);
    tcase_add_test(clustering, rows_beyond_the_reference_sample_are_assigned);
    tcase_add_test(clustering, samples_are_clustered_from_the_views_they_have);
    tcase_add_test(clustering, sparse_counts_give_the_bits_of_dense_ones);
    tcase_add_test(clustering, the_data_choose_the_cluster_count);
    tcase_add_loop_test(clustering, a_few_rows_can_each_be_a_cluster, 2, 6);
    tcase_add_test(clustering, identical_rows_make_one_cluster);
    return suite;
}
