/* The default clustering on data that is no benchmark: unequal classes, rare ones, weak views,
 * counts and noise. */
#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>

enum {
    TRAITS = 6, /* that a sample's views share, besides its class */
    MOST_CLASSES = 21
};

DEFINE_RELEASE(model)

/* Sums of three uniforms: a deviation of 1. */
static float *noise(int64_t count, uint64_t seed)
{
    float *values = random_floats(3 * count, seed);
    for (int64_t i = 0; i < count; i++)
        values[i] += values[count + i] + values[2 * count + i];
    return values;
}

static void set_view(samples *set, int32_t view, float *values, int64_t columns)
{
    set->columns[view] = columns;
    set->values[view] = values;
    set->matrices[view] = corregen_matrix_of(values, set->rows, columns);
    set->views[view] = &set->matrices[view];
}

/* Well separated classes. The sizes end with a 0. */
static samples *classes_of(const int *sizes)
{
    samples *set = SCRATCH(samples, 1);
    int classes = 0;
    for (; sizes[classes] > 0; classes++)
        set->rows += sizes[classes];
    set->view_count = 2;
    set->classes = SCRATCH(int32_t, set->rows);
    for (int c = 0, row = 0; c < classes; c++)
        for (int i = 0; i < sizes[c]; i++)
            set->classes[row++] = c;
    const float *traits = noise(set->rows * TRAITS, 1);
    for (int32_t view = 0; view < 2; view++) {
        const int64_t columns = 16 - 4 * view;
        const float *map = noise(columns * (TRAITS + classes), 2 + (uint64_t)view);
        float *values = noise(set->rows * columns, 4 + (uint64_t)view);
        for (int64_t cell = 0; cell < set->rows * columns; cell++) {
            const float *weights = map + cell % columns * (TRAITS + classes);
            values[cell] = values[cell] / 2 + 6 * weights[TRAITS + set->classes[cell / columns]];
            for (int t = 0; t < TRAITS; t++)
                values[cell] += weights[t] * traits[cell / columns * TRAITS + t];
        }
        set_view(set, view, values, columns);
    }
    return set;
}

static const int three_classes[] = {100, 100, 100, 0};

typedef struct fitted {
    corregen_model *model;
    corregen_model_info info;
    int32_t *cluster;
} fitted;

static fitted fit(const samples *set, int32_t clusters, const char *assignments)
{
    fitted f = {.info = CORREGEN_INIT(f.info), .cluster = SCRATCH(int32_t, set->rows)};
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = f.cluster;
    corregen_settings *settings =
        settings_for(AUTO_KERNELS, "hidden=32 embedding=8 epochs=12 epoch_rows=1000");
    assign(settings, assignments);
    ASSERT_OK(
        corregen_fit(set->views, set->view_count, clusters, settings, NULL, &results, &f.model));
    own(f.model, release_model);
    ASSERT_OK(corregen_model_describe(f.model, &f.info));
    return f;
}

static void assert_recovered(const samples *set, const fitted *f)
{
    corregen_scores scores = CORREGEN_INIT(scores);
    ASSERT_OK(corregen_score_clusters(set->classes, f->cluster, set->rows, NULL, &scores));
    ck_assert_double_gt(scores.ari, 0.97);
    ck_assert_double_gt(scores.nmi, 0.95);
}

static const int unequal_sizes[][5] = {
    {850, 120, 30}, {1000, 20}, {750, 15, 15, 15}, {750, 750, 15}};

START_TEST(unequal_classes_are_found_with_and_without_their_count)
{
    const samples *set = classes_of(unequal_sizes[_i / 2]);
    const int32_t classes = set->classes[set->rows - 1] + 1;
    const fitted f = fit(set, _i % 2 ? 0 : classes, "");
    ck_assert_int_eq(f.info.clusters, classes);
    assert_recovered(set, &f);
}
END_TEST

START_TEST(any_count_can_be_chosen)
{
    int sizes[MOST_CLASSES + 1] = {0};
    for (int c = 0; c < MOST_CLASSES; c++)
        sizes[c] = 40;
    ck_assert_int_eq(fit(classes_of(sizes), 0, "").info.clusters, MOST_CLASSES);
}
END_TEST

/* A uniform sample would hold one row of the last class. */
START_TEST(a_rare_cluster_outside_the_sample_is_found)
{
    const samples *set = classes_of((const int[]){10000, 10000, 20, 0});
    const fitted f = fit(set, 3, "reference_rows=1024");
    int64_t members = 0;
    for (int64_t i = 0; i < set->rows; i++)
        members += f.cluster[i] == f.cluster[set->rows - 1];
    ck_assert_int_eq(members, 20);
    assert_recovered(set, &f);
}
END_TEST

static const int64_t noise_widths[] = {1, 3, 30, 200};

START_TEST(a_view_of_noise_counts_little_in_any_place)
{
    samples *set = classes_of(three_classes);
    const int32_t weak = _i % 2;
    const int64_t columns = noise_widths[_i / 2];
    set_view(set, weak, noise(set->rows * columns, 9), columns);
    const fitted f = fit(set, 3, "");
    assert_recovered(set, &f);
    ck_assert_double_lt(f.info.view_weights[weak], 0.2);
    ck_assert_double_eq_tol(f.info.view_weights[0] + f.info.view_weights[1], 1, 1e-12);
}
END_TEST

START_TEST(one_useful_column_does_not_drag_a_good_view_down)
{
    samples *set = classes_of(three_classes);
    float *column = noise(set->rows, 9);
    for (int64_t i = 0; i < set->rows; i++)
        column[i] += set->classes[i] == 0 ? 3 : 0;
    set_view(set, _i, column, 1);
    const fitted f = fit(set, 3, "");
    assert_recovered(set, &f);
}
END_TEST

static const int64_t cohort_sizes[] = {60, 200};

/* The views share nothing but the class, so the audit's interval reaches down to 0. */
START_TEST(a_wrong_pair_takes_the_cluster_of_view_0)
{
    const int size = (int)cohort_sizes[_i];
    samples *set = classes_of((const int[]){size, size, size, 0});
    const int64_t columns = set->columns[1];
    float *values = noise(set->rows * columns, 9);
    for (int64_t i = 0; i < set->rows; i++)
        values[i * columns + (set->classes[i] + (i % 5 == 0) + (i % 10 == 0)) % 3] += 12;
    set_view(set, 1, values, columns);
    const fitted f = fit(set, 3, "");
    assert_recovered(set, &f);
}
END_TEST

/* The views group the rows in two unrelated ways. */
START_TEST(the_hosts_weights_decide)
{
    samples *set = classes_of(three_classes);
    int64_t *dealt = row_range(0, set->rows);
    for (int64_t i = 0; i < set->rows; i++)
        dealt[i] = i % 3 * 100 + i / 3;
    const samples *other = select_samples(set, dealt, set->rows);
    set->views[1] = other->views[1];
    const fitted first = fit(set, 3, "audit=off view_weights=19,1");
    ck_assert_double_eq_tol(first.info.view_weights[0], 0.95, 1e-12);
    assert_recovered(set, &first);
    const fitted second = fit(set, 3, "audit=off view_weights=0,1");
    assert_recovered(other, &second);
}
END_TEST

START_TEST(the_depth_of_counts_makes_no_cluster)
{
    const int64_t genes = 60;
    samples *set = classes_of(three_classes);
    for (int32_t view = 0; view < 2; view++) {
        const float *depths = noise(set->rows, 11 + (uint64_t)view);
        float *counts = noise(set->rows * genes, 13 + (uint64_t)view);
        for (int64_t cell = 0; cell < set->rows * genes; cell++) {
            const float raised = cell % genes % 3 == set->classes[cell / genes] ? 0.7F : 0;
            counts[cell] = roundf(expf(3 + depths[cell / genes] + raised + 0.4F * counts[cell]));
        }
        set_view(set, view, counts, genes);
    }
    const fitted f = fit(set, 3, "");
    ck_assert_str_eq(setting_text(f.info.settings, "preprocess"), "counts,counts");
    assert_recovered(set, &f);
}
END_TEST

START_TEST(true_clusters_are_stable_and_too_many_are_not)
{
    const samples *set = classes_of(three_classes);
    const fitted right = fit(set, 3, "");
    ck_assert(!right.info.unsupported);
    for (int c = 0; c < 3; c++)
        ck_assert_double_gt(right.info.stability[c], 0.9);
    ck_assert(fit(set, 9, "").info.unsupported);
}
END_TEST

START_TEST(clusters_of_noise_are_unsupported)
{
    samples *set = classes_of(three_classes);
    for (int32_t view = 0; view < 2; view++)
        set_view(set, view, noise(set->rows * 20, 9 + (uint64_t)view), 20);
    ck_assert(fit(set, 2 * _i, "").info.unsupported);
}
END_TEST

START_TEST(clusters_take_an_earlier_models_numbers)
{
    const samples *set = classes_of(three_classes);
    const fitted f = fit(set, 3, "");
    int32_t *earlier = SCRATCH(int32_t, set->rows);
    for (int64_t i = 0; i < set->rows; i++)
        earlier[i] = (f.cluster[i] + 1) % 3;
    ASSERT_OK(corregen_model_renumber(f.model, earlier, f.cluster, set->rows));
    ASSERT_SAME_BITS(f.cluster, earlier, set->rows);

    corregen_results results = CORREGEN_INIT(results);
    results.cluster = SCRATCH(int32_t, set->rows);
    ASSERT_OK(corregen_model_predict(f.model, data_of(set), NULL, &results));
    ASSERT_SAME_BITS(results.cluster, earlier, set->rows);
    f.cluster[0] = 3;
    ASSERT_FAILS(corregen_model_renumber(f.model, earlier, f.cluster, set->rows),
                 CORREGEN_ERROR_ARGUMENT, "cluster 3");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("clusters");
    TCase *sizes = add_case(suite, "sizes");
    tcase_add_loop_test(sizes, unequal_classes_are_found_with_and_without_their_count, 0,
                        2 * COUNT_OF(unequal_sizes));
    tcase_add_test(sizes, any_count_can_be_chosen);
    tcase_add_test(sizes, a_rare_cluster_outside_the_sample_is_found);
    TCase *views = add_case(suite, "views");
    tcase_add_loop_test(views, a_view_of_noise_counts_little_in_any_place, 0,
                        2 * COUNT_OF(noise_widths));
    tcase_add_loop_test(views, one_useful_column_does_not_drag_a_good_view_down, 0, 2);
    tcase_add_loop_test(views, a_wrong_pair_takes_the_cluster_of_view_0, 0, COUNT_OF(cohort_sizes));
    tcase_add_test(views, the_hosts_weights_decide);
    tcase_add_test(views, the_depth_of_counts_makes_no_cluster);
    TCase *support = add_case(suite, "support");
    tcase_add_test(support, true_clusters_are_stable_and_too_many_are_not);
    tcase_add_loop_test(support, clusters_of_noise_are_unsupported, 0, 3);
    tcase_add_test(support, clusters_take_an_earlier_models_numbers);
    return suite;
}
