/* What a model keeps of its training rows, and what it makes of repeated ones. */
#include "model/model.h"
#include "support/audits.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

enum {
    SUBJECTS = 90,
    CAPTIONS = 7
};

/* Each row of view 0 comes several times, with view 1's a little different each time. */
static samples *captioned(const samples *subjects, int64_t captions)
{
    const int64_t rows = subjects->rows * captions;
    int64_t *order = row_range(0, rows);
    for (int64_t i = 0; i < rows; i++)
        order[i] = i / captions;
    samples *set = select_samples(subjects, order, rows);
    const float *wording = random_floats(rows * set->columns[1], 3);
    for (int64_t cell = 0; cell < rows * set->columns[1]; cell++)
        set->values[1][cell] += wording[cell] / 4;
    return set;
}

static corregen_model *fitted(const samples *set, int32_t clusters, int32_t *cluster)
{
    const corregen_results results = {sizeof results, .cluster = cluster};
    corregen_model *model = NULL;
    ASSERT_OK(corregen_fit(set->views, 2, clusters, settings_for(AUTO_KERNELS, "epochs=2"), NULL,
                           &results, &model));
    return own_model(model);
}

static double squared_length(const float *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* A row's part has unit length. These rows are unrelated, so a mean of several is far shorter. */
START_TEST(no_row_comes_back_from_a_model)
{
    const samples *noise = cohort_samples((cohort){2, 300, .columns = 60, .noise = 1}, 1);
    const corregen_model *model = fitted(captioned(noise, _i == 0 ? 1 : CAPTIONS), 3, NULL);
    const cg_fusion *fusion = &model->fusion;
    ck_assert_int_le(model->references, 300 / 5);
    for (int64_t i = 0; i < model->references; i++) {
        for (int view = 0; view < 2; view++)
            ck_assert_double_lt(squared_length(fusion->parts[view] + i * fusion->widths[view],
                                               fusion->widths[view]),
                                0.8);
        ck_assert_double_lt(
            squared_length(cg_point(&model->embedding.index.points, i), fusion->columns), 0.8);
    }
}
END_TEST

START_TEST(repeated_rows_neither_form_the_clusters_nor_set_their_count)
{
    const samples *set = captioned(make_samples(2, SUBJECTS), CAPTIONS);
    int32_t *cluster = SCRATCH(int32_t, set->rows);
    ck_assert_int_eq(info_of(fitted(set, 0, cluster)).clusters, SAMPLE_CLASSES);
    ck_assert_double_eq(accuracy_of(set, cluster), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("prototypes");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, no_row_comes_back_from_a_model, 0, 2);
    tcase_add_test(all, repeated_rows_neither_form_the_clusters_nor_set_their_count);
    return suite;
}
