/* What the encoders are given for each kind of preprocessing, and which kind `auto` picks. */
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>

enum {
    EMBEDDING = 9, /* of tiny_settings */
    COMPONENTS = 4
};

/* A trainer whose encoder of view 0 only notes its input. */
typedef struct spy {
    corregen_trainer *trainer;
    float *next;
} spy;

static corregen_status note_input(void *user, corregen_role role, corregen_mode mode,
                                  const float *input, int64_t rows, int64_t columns, float *output)
{
    (void)role, (void)mode;
    spy *s = user;
    memcpy(s->next, input, (size_t)(rows * columns) * sizeof *input);
    s->next += rows * columns;
    memset(output, 0, (size_t)rows * EMBEDDING * sizeof *output);
    return CORREGEN_OK;
}

static corregen_status skip_backward(void *user, const float *gradient, int64_t rows)
{
    (void)user, (void)gradient, (void)rows;
    return CORREGEN_OK;
}

static corregen_status skip_update(void *user, double rate)
{
    (void)user, (void)rate;
    return CORREGEN_OK;
}

static corregen_data *beside_noise(const corregen_matrix *view)
{
    samples *set = make_samples(2, view->rows);
    set->views[0] = view;
    set->views[1] = random_matrix(view->rows, 6, 9);
    return data_of(set);
}

static spy *fitted_on(const corregen_matrix *view, const char *assignments)
{
    spy *s = SCRATCH(spy, 1);
    const corregen_encoder_ops ops = {.size = sizeof ops,
                                      .user = s,
                                      .forward = note_input,
                                      .backward = skip_backward,
                                      .update = skip_update,
                                      .momentum_update = skip_update};
    const corregen_encoder_ops *encoders[] = {&ops, NULL};
    const corregen_callbacks callbacks = {.size = sizeof callbacks, .encoders = encoders};
    corregen_settings *settings = tiny_settings(AUTO_KERNELS, "audit=off");
    assign(settings, assignments);
    s->trainer = trainer_for(settings, beside_noise(view), &callbacks);
    return s;
}

static float *preprocessed(spy *s, const corregen_matrix *rows)
{
    float *inputs = s->next = zeros(rows->rows * rows->columns);
    ASSERT_OK(corregen_trainer_embed(s->trainer, 0, rows, zeros(rows->rows * EMBEDDING), NULL));
    return inputs;
}

static float *fit_and_apply(const corregen_matrix *view, const char *assignments)
{
    return preprocessed(fitted_on(view, assignments), view);
}

static corregen_matrix *with_missing_cells(const float *values, int64_t rows, int64_t columns)
{
    corregen_matrix *matrix = matrix_of(values, rows, columns);
    matrix->missing_cells = 1;
    return matrix;
}

START_TEST(counts_are_logarithms_at_the_median_total)
{
    const float counts[] = {1, 3, 0, 8, 30, 10, 0, 0}; /* totals 4, 8, 40 and an empty row */
    const float logs[] = {logf(3), logf(7), 0, logf(9), logf(7), logf(3), 0, 0};
    ASSERT_CLOSE(fit_and_apply(matrix_of(counts, 4, 2), "preprocess=counts"),
                 fit_and_apply(matrix_of(logs, 4, 2), "preprocess=center"), 8, 1e-6);
}
END_TEST

START_TEST(tfidf_weights_the_roots_and_gives_rows_unit_length)
{
    const float counts[] = {4, 9, 1, 0, 25, 0};
    const float rare = 3 * (1 + logf(2));
    const float first[] = {2 / hypotf(2, rare), rare / hypotf(2, rare)};
    /* Each column is then divided by the root of its deviation. */
    const float scales[] = {1 / sqrtf(1 - first[0]), 1 / sqrtf(first[1])};
    const float weighted[] = {
        first[0] * scales[0], first[1] * scales[1], scales[0], 0, scales[0], 0};
    ASSERT_CLOSE(fit_and_apply(matrix_of(counts, 3, 2), "preprocess=tfidf"),
                 fit_and_apply(matrix_of(weighted, 3, 2), "preprocess=center"), 6, 1e-5);
}
END_TEST

/* For the covariance, the Gram matrix and the randomised method. */
static const struct {
    int64_t rows;
    int64_t columns;
} shapes[] = {{300, 24}, {50, 300}, {280, 300}};

/* Three factors and a little noise; every third row is sparse if `mixed`. */
static float *low_rank_values(int shape, int mixed)
{
    const int64_t rows = shapes[shape].rows;
    const int64_t columns = shapes[shape].columns;
    const float *scores = random_floats(rows * 3, 1);
    const float *loadings = random_floats(columns * 3, 2);
    float *values = random_floats(rows * columns, 3);
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < columns; j++) {
            float value = 4 + 0.01F * values[i * columns + j];
            for (int f = 0; f < 3; f++)
                value += scores[i * 3 + f] * loadings[j * 3 + f];
            values[i * columns + j] = mixed && i % 3 == 0 && (i + j) % 8 != 0 ? 0 : value;
        }
    }
    return values;
}

START_TEST(components_are_centred_uncorrelated_and_of_mean_square_1)
{
    const int64_t rows = shapes[_i].rows;
    const float *out = fit_and_apply(matrix_of(low_rank_values(_i, 1), rows, shapes[_i].columns),
                                     "preprocess=root components=4");
    double squares = 0;
    for (int a = 0; a < COMPONENTS; a++) {
        double sum = 0;
        double with_next = 0;
        for (const float *row = out; row < out + rows * COMPONENTS; row += COMPONENTS) {
            sum += row[a];
            with_next += row[a] * row[(a + 1) % COMPONENTS];
            squares += row[a] * row[a];
        }
        ck_assert_double_eq_tol(sum / (double)rows, 0, 1e-4);
        ck_assert_double_eq_tol(with_next / (double)rows, 0, 1e-4);
    }
    ck_assert_double_eq_tol(squares / (double)(rows * COMPONENTS), 1, 1e-4);
}
END_TEST

START_TEST(a_row_has_the_same_bits_alone_and_from_sparse_storage)
{
    const char *const kinds[] = {"preprocess=tfidf components=4", "preprocess=counts components=4",
                                 "preprocess=standardize components=4"};
    const int64_t rows = shapes[_i / 3].rows;
    const int64_t columns = shapes[_i / 3].columns;
    float *values = low_rank_values(_i / 3, 1);
    for (int64_t i = 0; i < rows; i += 5)
        values[i * columns + 7] = NAN;
    const corregen_matrix *dense = with_missing_cells(values, rows, columns);
    corregen_matrix *sparse = stored_as(dense, LAYOUT_CSR_FLOAT64);
    sparse->missing_cells = 1;
    spy *s = fitted_on(dense, kinds[_i % 3]);
    const float *together = preprocessed(s, dense);
    ASSERT_FINITE(together, rows * COMPONENTS);
    ASSERT_SAME_BITS(fit_and_apply(sparse, kinds[_i % 3]), together, rows * COMPONENTS);
    for (int64_t i = 0; i < 16; i++)
        ASSERT_SAME_BITS(preprocessed(s, with_missing_cells(values + i * columns, 1, columns)),
                         together + i * COMPONENTS, COMPONENTS);
}
END_TEST

START_TEST(the_unit_of_a_view_does_not_matter)
{
    const int64_t rows = shapes[_i].rows;
    const int64_t columns = shapes[_i].columns;
    float *values = low_rank_values(_i, 1);
    const corregen_matrix *view = matrix_of(values, rows, columns);
    const float *expected = fit_and_apply(view, "preprocess=center components=4");
    for (int power = 120; power >= -220; power -= 340) {
        for (int64_t i = 0; i < rows * columns; i++)
            values[i] = ldexpf(values[i], power);
        ASSERT_CLOSE(fit_and_apply(view, "preprocess=center components=4"), expected,
                     rows * COMPONENTS, 1e-4);
    }
}
END_TEST

START_TEST(without_components_a_missing_cell_gets_its_columns_mean)
{
    const float values[] = {1, NAN, NAN, 2, 10, NAN, NAN, 30, NAN};
    const float filled[] = {1, 20, 0, 2, 10, 0, 1.5F, 30, 0};
    const float standard[] = {-1, 0, 0, 1, -1, 0, 0, 1, 0};
    ASSERT_CLOSE(fit_and_apply(with_missing_cells(values, 3, 3), "preprocess=none"), filled, 9, 0);
    ASSERT_CLOSE(fit_and_apply(with_missing_cells(values, 3, 3), "preprocess=standardize"),
                 standard, 9, 1e-6);
}
END_TEST

/* With the column means, a third of each output would be lost. */
START_TEST(with_components_a_missing_cell_follows_the_other_cells)
{
    const int64_t rows = shapes[_i].rows;
    const int64_t columns = shapes[_i].columns;
    float *values = low_rank_values(_i, 0);
    const corregen_matrix *view = with_missing_cells(values, rows, columns);
    spy *s = fitted_on(view, "preprocess=center components=4");
    const float *complete = preprocessed(s, view);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = i % 3; j < columns; j += 3)
            values[i * columns + j] = NAN;
    ASSERT_CLOSE(preprocessed(s, view), complete, rows * COMPONENTS, 0.05);
}
END_TEST

/* `u` is uniform in 0 to 1. */
typedef float cell_maker(int64_t row, int64_t column, float u);

static float words(int64_t row, int64_t column, float u)
{
    (void)row, (void)column;
    return (float)((u > 0.9F) + (u > 0.98F));
}

static float tags(int64_t row, int64_t column, float u)
{
    (void)row, (void)column;
    return u > 0.5F ? 1.F : 0.F;
}

static float reads(int64_t row, int64_t column, float u)
{
    return floorf((float)(1 + row % 4) * (column == 0 ? 200.F : 4.F) * (0.5F + u));
}

static float normalized_reads(int64_t row, int64_t column, float u)
{
    return reads(row, column, u) / 7;
}

static float measurements(int64_t row, int64_t column, float u)
{
    (void)row, (void)column;
    return 5 * u;
}

static float embedding(int64_t row, int64_t column, float u)
{
    (void)row, (void)column;
    return floorf(20 * u) - 10;
}

static const struct {
    cell_maker *cell;
    int64_t columns;
    const char *preprocess;
    const char *empty_rows;
} choices[] = {{words, 40, "tfidf,center", "present,present"},
               {tags, 40, "root,center", "present,present"},
               {reads, 12, "counts,center", "absent,present"},
               {reads, 4, "standardize,center", "present,present"},
               {normalized_reads, 12, "standardize,center", "present,present"},
               {measurements, 12, "root,center", "present,present"},
               {embedding, 12, "center,center", "present,present"}};

/* Neither a row of zeros nor a missing cell sways it. */
START_TEST(auto_picks_by_the_values)
{
    const int64_t columns = choices[_i].columns;
    float *values = random_floats(80 * columns, 4);
    for (int64_t i = 0; i < 80 * columns; i++)
        values[i] =
            i < columns ? 0 : choices[_i].cell(i / columns, i % columns, (values[i] + 1) / 2);
    values[5 * columns + 1] = NAN;
    corregen_settings *settings = settings_for(AUTO_KERNELS, "rho=0.1 pair_share=0.2");
    ASSERT_OK(
        corregen_settings_auto(settings, beside_noise(with_missing_cells(values, 80, columns))));
    ck_assert_str_eq(setting_text(settings, "preprocess"), choices[_i].preprocess);
    ck_assert_str_eq(setting_text(settings, "empty_rows"), choices[_i].empty_rows);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("preprocessing");
    TCase *kinds = add_case(suite, "kinds");
    tcase_add_test(kinds, counts_are_logarithms_at_the_median_total);
    tcase_add_test(kinds, tfidf_weights_the_roots_and_gives_rows_unit_length);
    tcase_add_loop_test(kinds, auto_picks_by_the_values, 0, COUNT_OF(choices));

    TCase *components = add_case(suite, "components");
    tcase_add_loop_test(components, components_are_centred_uncorrelated_and_of_mean_square_1, 0,
                        COUNT_OF(shapes));
    tcase_add_loop_test(components, a_row_has_the_same_bits_alone_and_from_sparse_storage, 0,
                        3 * COUNT_OF(shapes));
    tcase_add_loop_test(components, the_unit_of_a_view_does_not_matter, 0, COUNT_OF(shapes));

    TCase *missing = add_case(suite, "missing");
    tcase_add_test(missing, without_components_a_missing_cell_gets_its_columns_mean);
    tcase_add_loop_test(missing, with_components_a_missing_cell_follows_the_other_cells, 0,
                        COUNT_OF(shapes));
    return suite;
}
