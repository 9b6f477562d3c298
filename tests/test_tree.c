/* What a model shows above and below its clusters: its tree, and the joint graph. */
#include "support/audits.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>

enum {
    ROWS = 360,
    CLASSES = 4,
    KINDS = 8 /* two in each class */
};

/* Row i is of kind i % KINDS, and so of class i % CLASSES. */
static samples *nested_samples(void)
{
    samples *set = cohort_samples((cohort){2, ROWS, .columns = 12, .noise = 0.3F}, 1);
    for (int32_t view = 0; view < 2; view++)
        for (int64_t i = 0; i < ROWS; i++) {
            float *row = sample_row(set, view, i);
            row[i % CLASSES] += 5;
            row[CLASSES + i % KINDS] += 2;
        }
    return set;
}

static corregen_results row_results(void)
{
    return (corregen_results){sizeof(corregen_results), .cluster = SCRATCH(int32_t, ROWS),
                              .confidence = SCRATCH(float, ROWS),
                              .levels = SCRATCH(int32_t, (int64_t)ROWS * CORREGEN_MAX_LEVELS)};
}

static corregen_model *fitted(const samples *set, int32_t clusters, const corregen_results *results)
{
    corregen_model *model = NULL;
    ASSERT_OK(corregen_fit(set->views, 2, clusters,
                           settings_for(AUTO_KERNELS, "epochs=2 preprocess=none"), NULL, results,
                           &model));
    return own_model(model);
}

static corregen_results predicted_at(corregen_model *model, const samples *set, int32_t clusters)
{
    const corregen_results results = row_results();
    ASSERT_OK(corregen_model_cut(model, clusters));
    ASSERT_OK(corregen_model_predict(model, data_of(set), NULL, &results));
    return results;
}

static void assert_cycle(const int32_t *cluster, int64_t count)
{
    for (int64_t i = 0; i < ROWS; i++)
        for (int64_t other = 0; other < count; other++)
            ck_assert((cluster[i] == cluster[other]) == (i % count == other));
}

START_TEST(a_finer_cut_finds_the_kinds_within_the_classes)
{
    const samples *set = nested_samples();
    corregen_model *model = fitted(set, CLASSES, NULL);
    assert_cycle(predicted_at(model, set, KINDS).cluster, KINDS);
    ck_assert_int_eq(info_of(model).clusters, KINDS);
}
END_TEST

START_TEST(a_coarser_cut_joins_what_the_fit_divided)
{
    const samples *set = nested_samples();
    assert_cycle(predicted_at(fitted(set, KINDS + 5, NULL), set, KINDS).cluster, KINDS);
}
END_TEST

START_TEST(a_finer_cut_divides_one_cluster_and_keeps_the_other_numbers)
{
    const samples *set = nested_samples();
    corregen_model *model = fitted(set, CLASSES, NULL);
    const int32_t *coarser = predicted_at(model, set, CLASSES + 1).cluster;
    for (int32_t count = CLASSES + 2; count <= KINDS + 2; count++) {
        const int32_t *finer = predicted_at(model, set, count).cluster;
        int32_t divided = -1;
        for (int64_t i = 0; i < ROWS; i++)
            if (finer[i] != coarser[i]) {
                ck_assert(finer[i] == count - 1 && (divided < 0 || divided == coarser[i]));
                divided = coarser[i];
            }
        ck_assert_int_ge(divided, 0);
        coarser = finer;
    }
}
END_TEST

START_TEST(the_levels_are_cuts_and_survive_new_numbers)
{
    const samples *set = nested_samples();
    const corregen_results results = row_results();
    corregen_model *model = fitted(set, CLASSES, &results);
    int32_t earlier[ROWS];
    for (int64_t i = 0; i < ROWS; i++)
        earlier[i] = (results.cluster[i] + 1) % CLASSES;
    ASSERT_OK(corregen_model_renumber(model, earlier, results.cluster, ROWS));
    const corregen_model_info info = info_of(model);
    bool has_kinds = false;
    for (int32_t level = 0; level < info.level_count; level++) {
        const int32_t *cluster = predicted_at(model, set, info.levels[level]).cluster;
        has_kinds |= info.levels[level] == KINDS;
        for (int64_t i = 0; i < ROWS; i++)
            ck_assert_int_eq(cluster[i], results.levels[i * CORREGEN_MAX_LEVELS + level]);
    }
    ck_assert(has_kinds);
    ASSERT_FAILS(corregen_model_renumber(model, earlier, results.cluster, ROWS),
                 CORREGEN_ERROR_STATE, "cut");
    ck_assert_mem_eq(predicted_at(model, set, CLASSES).cluster, earlier, sizeof earlier);
}
END_TEST

START_TEST(a_cut_outside_the_tree_changes_nothing)
{
    corregen_model *model = fitted(nested_samples(), CLASSES, NULL);
    ASSERT_FAILS(corregen_model_cut(model, _i == 0 ? 0 : info_of(model).finest_cut + 1),
                 CORREGEN_ERROR_ARGUMENT, "tree has 1 to");
    ck_assert(info_of(model).clusters == CLASSES && isfinite(info_of(model).stability[0]));
}
END_TEST

START_TEST(the_joint_graph_links_rows_of_one_kind_and_no_absent_one)
{
    enum {
        COUNT = 10,
        ABSENT = 3
    };
    samples *set = nested_samples();
    for (int32_t view = 0; view < 2; view++)
        make_absent(set, view, ABSENT);
    const corregen_results results = {
        sizeof results, .neighbors = SCRATCH(int64_t, (int64_t)ROWS * COUNT),
        .neighbor_distances = SCRATCH(float, (int64_t)ROWS *COUNT), .neighbor_count = COUNT};
    fitted(set, CLASSES, &results);
    for (int64_t cell = 0; cell < (int64_t)ROWS * COUNT; cell++) {
        const int64_t row = cell / COUNT;
        const int64_t other = results.neighbors[cell];
        const float *distance = results.neighbor_distances + cell;
        if (row == ABSENT)
            ck_assert(other == -1 && isnan(*distance));
        else
            ck_assert(other != row && other != ABSENT && other % KINDS == row % KINDS &&
                      (cell % COUNT == 0 || distance[0] > distance[-1] - 1e-4F));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tree");
    TCase *all = add_case(suite, "all");
    tcase_add_test(all, a_finer_cut_finds_the_kinds_within_the_classes);
    tcase_add_test(all, a_coarser_cut_joins_what_the_fit_divided);
    tcase_add_test(all, a_finer_cut_divides_one_cluster_and_keeps_the_other_numbers);
    tcase_add_test(all, the_levels_are_cuts_and_survive_new_numbers);
    tcase_add_loop_test(all, a_cut_outside_the_tree_changes_nothing, 0, 2);
    tcase_add_test(all, the_joint_graph_links_rows_of_one_kind_and_no_absent_one);
    return suite;
}
