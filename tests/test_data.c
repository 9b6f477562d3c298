/* How views may be stored, what is absent, and what is refused. */
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>

enum {
    ROWS = 120
};

static outcome *fit_tiny(const samples *set, const char *assignments)
{
    return fit(set, tiny_settings(AUTO_KERNELS, assignments));
}

static samples *stored_samples(const samples *plain, layout how)
{
    samples *stored = COPY_OF(plain, 1);
    for (int32_t view = 0; view < plain->view_count; view++)
        stored->views[view] = stored_as(plain->views[view], how);
    return stored;
}

START_TEST(every_layout_gives_the_bits_of_plain_floats)
{
    const samples *plain = make_samples(2, ROWS);
    assert_same_outcome(fit_tiny(stored_samples(plain, _i), ""), fit_tiny(plain, ""));
}
END_TEST

static float *first_embedding(const samples *set, const char *assignments)
{
    corregen_trainer *trainer =
        trainer_for(tiny_settings(AUTO_KERNELS, assignments), data_of(set), NULL);
    float *embedding = zeros(set->rows * 9);
    ASSERT_OK(corregen_trainer_embed(trainer, 0, set->views[0], embedding, NULL));
    return embedding;
}

START_TEST(columns_get_mean_0_and_population_deviation_1_and_a_constant_becomes_0)
{
    samples *raw = make_samples(2, 4);
    samples *standard = make_samples(2, 4);
    for (int64_t i = 0; i < 4; i++) {
        for (int64_t j = 0; j < raw->columns[0]; j++) {
            float sign = (i + j) % 4 < 2 ? 1 : -1;
            sample_row(raw, 0, i)[j] = 100000 + sign * (float)j;
            sample_row(standard, 0, i)[j] = j == 0 ? 0 : sign;
        }
    }
    ASSERT_CLOSE(first_embedding(raw, "preprocess=standardize"),
                 first_embedding(standard, "preprocess=none"), 36, 1e-5);
}
END_TEST

/* Row 7 is in no view. Of the rest, every fifth lacks view 1 and every fifth view 0. */
static int is_absent(int32_t view, int64_t row)
{
    return row == 7 || row % 5 == view;
}

static samples *samples_with_gaps(void)
{
    samples *set = make_samples(2, ROWS);
    for (int32_t view = 0; view < 2; view++)
        for (int64_t row = 0; row < ROWS; row++)
            if (is_absent(view, row))
                make_absent(set, view, row);
    return set;
}

START_TEST(samples_that_lack_a_view_are_clustered_by_the_other)
{
    const samples *set = samples_with_gaps();
    corregen_results results =
        fit(set, tiny_settings(_i, "epochs=30 warmup_epochs=10 guide_epoch=20"))->results;
    ck_assert_int_eq(results.cluster[7], -1);
    ck_assert_float_nan(results.confidence[7]);
    ck_assert_double_gt(accuracy_of(set, results.cluster), 0.95);
}
END_TEST

START_TEST(flags_mark_absent_rows_as_nan_does)
{
    samples *flagged = make_samples(2, ROWS);
    uint8_t present[2][ROWS];
    for (int32_t view = 0; view < 2; view++) {
        for (int64_t row = 0; row < ROWS; row++)
            present[view][row] = !is_absent(view, row);
        flagged->matrices[view].present = present[view];
    }
    sample_row(flagged, 1, 7)[2] = INFINITY;
    assert_same_outcome(fit_tiny(stored_samples(flagged, _i), ""),
                        fit_tiny(samples_with_gaps(), ""));
}
END_TEST

START_TEST(absent_rows_are_left_out_of_a_step_and_embed_as_zeros)
{
    const samples *set = samples_with_gaps();
    corregen_trainer *trainer = trainer_for(tiny_settings(_i, ""), data_of(set), NULL);
    const int64_t in_view_0[] = {6, 8, 9};
    const int64_t in_view_1[] = {5, 8, 9};
    const corregen_batch *const *batches = batches_of(set, row_range(5, 5), 5);
    whole_step(trainer, batches);
    corregen_posterior problem = posterior_of(trainer, 0, 1);
    ck_assert_int_eq(problem.rows, 3);
    ck_assert_int_eq(problem.columns, 3);
    ASSERT_SAME_BITS(problem.query_rows, in_view_0, 3);
    ASSERT_SAME_BITS(problem.key_rows, in_view_1, 3);

    float embedding[5][9];
    ASSERT_OK(corregen_trainer_embed(trainer, 0, batches[0]->features, embedding[0], NULL));
    ASSERT_CLOSE(embedding[0], zeros(9), 9, 0);
    ck_assert_double_gt(largest_difference(embedding[1], embedding[0], 9), 0.3);
}
END_TEST

static samples *samples_with_empty_rows(void)
{
    samples *set = make_samples(2, ROWS);
    for (int32_t view = 0; view < 2; view++)
        for (int64_t row = 0; row < ROWS; row++)
            if (is_absent(view, row))
                memset(sample_row(set, view, row), 0, (size_t)set->columns[view] * sizeof(float));
    return set;
}

static outcome *fit_streamed(const corregen_source *source, const char *assignments)
{
    return run_and_finish(
        trainer_for(tiny_settings(AUTO_KERNELS, assignments), streamed_data_of(source), NULL),
        source->user);
}

START_TEST(rows_of_zeros_are_absent_where_the_setting_says_so)
{
    samples *empty = samples_with_empty_rows();
    const samples *gaps = samples_with_gaps();
    const outcome *expected = fit_tiny(gaps, "");
    const outcome *actual = fit_tiny(stored_samples(empty, LAYOUT_CSR), "empty_rows=absent");
    const corregen_source source = source_of(empty);
    assert_same_outcome(actual, expected);
    assert_same_outcome(fit_streamed(&source, "empty_rows=absent"), expected);
    assert_same_outcome(predict(actual->model, empty), predict(expected->model, gaps));
    assert_same_outcome(recluster(actual->model, empty, NULL),
                        recluster(expected->model, gaps, NULL));
    ck_assert_int_ge(fit_tiny(empty, "empty_rows=present,absent")->results.cluster[7], 0);
}
END_TEST

START_TEST(a_matrix_or_a_source_may_allow_missing_cells)
{
    const char *settings = "components=4 clustering=graph";
    samples *set = make_samples(2, ROWS);
    for (int32_t view = 0; view < 2; view++)
        for (int64_t i = 0; i < ROWS * set->columns[view]; i += 7)
            set->values[view][i] = NAN;
    corregen_source source = source_of(set);
    source.missing_cells = 1;
    const outcome *streamed = fit_streamed(&source, settings);
    set->matrices[0].missing_cells = set->matrices[1].missing_cells = 1;
    assert_same_outcome(fit_tiny(set, settings), streamed);
    ck_assert_double_gt(accuracy_of(set, streamed->results.cluster), 0.95);
    ASSERT_SAME_BITS(predict(streamed->model, set)->results.cluster, streamed->results.cluster,
                     ROWS);
}
END_TEST

START_TEST(a_model_of_format_version_1_fills_missing_cells)
{
    corregen_model *model = NULL;
    ASSERT_OK(corregen_model_load_file(_i == 0 ? "tests/abi/version_1_paper.model"
                                               : "tests/abi/version_1_graph.model",
                                       NULL, NULL, &model));
    samples *set = make_samples(2, 12);
    const outcome *complete = predict(own_model(model), set);
    for (int64_t row = 0; row < set->rows; row++)
        sample_row(set, 0, row)[row] = NAN;
    set->matrices[0].missing_cells = 1;
    const outcome *filled = predict(model, set);
    ASSERT_FINITE(filled->embedding, set->rows * filled->embedding_columns);
    ASSERT_SAME_BITS(filled->results.cluster, complete->results.cluster, set->rows);
}
END_TEST

static corregen_status try_fit(const samples *set, int32_t clusters)
{
    corregen_model *model = (corregen_model *)&model;
    corregen_status status = corregen_fit(set->views, set->view_count, clusters,
                                          tiny_settings(AUTO_KERNELS, ""), NULL, NULL, &model);
    ck_assert_ptr_null(model);
    return status;
}

START_TEST(one_bad_cell_is_refused_naming_view_row_and_column)
{
    const float bad[] = {NAN, INFINITY, -INFINITY};
    for (int b = 0; b < COUNT_OF(bad); b++) {
        samples *set = make_samples(2, ROWS);
        sample_row(set, 1, 101)[4] = bad[b];
        set->matrices[1].missing_cells = isinf(bad[b]);
        corregen_status status = try_fit(stored_samples(set, _i), 3);
        ASSERT_FAILS(status, CORREGEN_ERROR_DATA, "view 1");
        ASSERT_FAILS(status, CORREGEN_ERROR_DATA, "row 101");
        ASSERT_FAILS(status, CORREGEN_ERROR_DATA, "column 4");
    }
}
END_TEST

START_TEST(a_bad_cell_in_a_stream_is_refused_before_training)
{
    samples *set = make_samples(2, 5000);
    sample_row(set, 1, 4999)[0] = NAN;
    corregen_source source = source_of(set);
    corregen_data *data;
    ASSERT_FAILS(corregen_data_create_streamed(&source, NULL, &data), CORREGEN_ERROR_DATA,
                 "row 4999");
    ck_assert_ptr_null(data);
}
END_TEST

START_TEST(views_that_cannot_be_clustered_are_refused)
{
    ASSERT_FAILS(try_fit(&(samples){0}, 3), CORREGEN_ERROR_ARGUMENT, "view");
    ASSERT_FAILS(try_fit(make_samples(2, 1), 1), CORREGEN_ERROR_DATA, "row");
    ASSERT_FAILS(try_fit(make_samples(2, ROWS), ROWS + 1), CORREGEN_ERROR_DATA, "121");
    ASSERT_FAILS(try_fit(make_samples(2, ROWS), -1), CORREGEN_ERROR_ARGUMENT, "clusters");

    samples *uneven = make_samples(2, ROWS);
    uneven->matrices[1].rows--;
    ASSERT_FAILS(try_fit(uneven, 3), CORREGEN_ERROR_DATA, "119");

    samples *empty = make_samples(2, ROWS);
    empty->matrices[1].present = SCRATCH(uint8_t, ROWS);
    ASSERT_FAILS(try_fit(empty, 3), CORREGEN_ERROR_DATA, "view 1");
}
END_TEST

static corregen_status try_second_view(const corregen_matrix *matrix)
{
    samples *set = make_samples(2, 2);
    set->views[1] = matrix;
    return try_fit(set, 2);
}

START_TEST(malformed_matrices_are_refused)
{
    const corregen_matrix good = *random_matrix(2, 3, 1);
    corregen_matrix bad[] = {good, good, good, good, good};
    bad[0].size = 0;
    bad[1].kind = 9;
    bad[2].type = 9;
    bad[3].values = NULL;
    bad[4].columns = -1;
    for (int b = 0; b < COUNT_OF(bad); b++)
        ASSERT_FAILS(try_second_view(&bad[b]), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(try_second_view(NULL), CORREGEN_ERROR_ARGUMENT, "");
}
END_TEST

START_TEST(sparse_columns_must_rise_and_lie_in_range)
{
    const int32_t indices[][6] = {
        {0, 1, 2, 0, 2, 1}, {0, 1, 2, 0, 1, 1}, {0, 1, 2, 0, 1, 3}, {0, 1, 2, -1, 1, 2}};
    corregen_matrix *sparse = stored_as(random_matrix(2, 3, 1), LAYOUT_CSR);
    for (int i = 0; i < COUNT_OF(indices); i++) {
        sparse->column_indices = indices[i];
        ASSERT_FAILS(try_second_view(sparse), CORREGEN_ERROR_DATA, "row 1");
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("data");
    TCase *accepted = add_case(suite, "accepted");
    tcase_add_loop_test(accepted, every_layout_gives_the_bits_of_plain_floats, 0, LAYOUT_COUNT);
    tcase_add_test(accepted,
                   columns_get_mean_0_and_population_deviation_1_and_a_constant_becomes_0);
    add_kernel_test(accepted, samples_that_lack_a_view_are_clustered_by_the_other);
    tcase_add_loop_test(accepted, flags_mark_absent_rows_as_nan_does, 0, LAYOUT_COUNT);
    add_kernel_test(accepted, absent_rows_are_left_out_of_a_step_and_embed_as_zeros);
    tcase_add_test(accepted, rows_of_zeros_are_absent_where_the_setting_says_so);
    tcase_add_test(accepted, a_matrix_or_a_source_may_allow_missing_cells);
    tcase_add_loop_test(accepted, a_model_of_format_version_1_fills_missing_cells, 0, 2);

    TCase *refused = add_case(suite, "refused");
    tcase_add_loop_test(refused, one_bad_cell_is_refused_naming_view_row_and_column, 0,
                        LAYOUT_COUNT);
    tcase_add_test(refused, a_bad_cell_in_a_stream_is_refused_before_training);
    tcase_add_test(refused, views_that_cannot_be_clustered_are_refused);
    tcase_add_test(refused, malformed_matrices_are_refused);
    tcase_add_test(refused, sparse_columns_must_rise_and_lie_in_range);
    return suite;
}
