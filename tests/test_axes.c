/* The principal axes of points whose axes are known. */
#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>

#define PI 3.14159265358979323846

enum {
    RANK = 3,
    ASKED = 5
};

/* For the covariance, the Gram matrix and the randomised method. */
static const struct {
    int64_t rows;
    int64_t columns;
} shapes[] = {{1100, 4}, {40, 300}, {270, 300}};

/* The cosine basis: orthonormal over i, and with mean 0. */
static double wave(int number, int64_t i, int64_t length)
{
    return sqrt(2 / (double)length) * cos(PI * (number + 1) * ((double)i + 0.5) / (double)length);
}

typedef struct found_axes {
    float *axes;
    float variances[ASKED];
    float *coordinates;
} found_axes;

static found_axes axes_of(const corregen_matrix *points)
{
    found_axes f = {zeros(ASKED * points->columns), {0}, zeros(points->rows * ASKED)};
    ASSERT_OK(corregen_principal_axes(points, ASKED, settings_for(AUTO_KERNELS, ""), NULL, f.axes,
                                      f.variances, f.coordinates));
    return f;
}

static corregen_matrix *points_with(int shape, const double deviations[RANK])
{
    const int64_t rows = shapes[shape].rows;
    const int64_t columns = shapes[shape].columns;
    double *values = SCRATCH(double, rows *columns);
    for (int64_t i = 0; i < rows * columns; i++) {
        values[i] = 50;
        for (int a = 0; a < RANK; a++)
            values[i] += deviations[a] * sqrt((double)rows) * wave(a, i / columns, rows) *
                         wave(a, i % columns, columns);
    }
    corregen_matrix *points = matrix_of(NULL, rows, columns);
    points->type = CORREGEN_FLOAT64;
    points->values = values;
    return points;
}

START_TEST(axes_variances_and_coordinates_are_found_and_zero_past_the_rank)
{
    const double deviations[RANK] = {5, 2, 1};
    const corregen_matrix *points = points_with(_i, deviations);
    const int64_t rows = points->rows;
    const int64_t columns = points->columns;
    const found_axes f = axes_of(points);
    for (int a = 0; a < ASKED; a++) {
        const double deviation = a < RANK ? deviations[a] : 0;
        const double sign = a < RANK ? copysign(1, f.axes[a * columns]) : 0;
        ck_assert_double_eq_tol(f.variances[a], deviation * deviation, 1e-4);
        for (int64_t j = 0; j < columns; j++)
            ck_assert_double_eq_tol(f.axes[a * columns + j], sign * wave(a, j, columns), 1e-5);
        for (int64_t i = 0; i < rows; i++)
            ck_assert_double_eq_tol(f.coordinates[i * ASKED + a],
                                    sign * deviation * sqrt((double)rows) * wave(a, i, rows), 1e-4);
    }
}
END_TEST

START_TEST(a_dominant_axis_does_not_drown_the_others)
{
    const found_axes f = axes_of(points_with(_i, (double[]){2e4, 2, 1}));
    ck_assert_double_eq_tol(f.variances[1], 4, 0.02);
    ck_assert_double_eq_tol(f.variances[2], 1, 0.02);
}
END_TEST

START_TEST(an_axis_points_along_its_largest_entry_and_one_point_has_none)
{
    const float values[] = {3, -4, -3, 4};
    ASSERT_CLOSE(axes_of(matrix_of(values, 2, 2)).axes, ((float[]){-0.6F, 0.8F, 0, 0}), 4, 1e-6);
    ASSERT_CLOSE(axes_of(matrix_of(values, 1, 2)).axes, zeros(4), 4, 0);
}
END_TEST

START_TEST(no_axes_or_a_missing_cell_is_refused)
{
    const float values[] = {1, 2, NAN, 4};
    corregen_matrix *points = matrix_of(values, 2, 2);
    points->missing_cells = 1;
    ASSERT_FAILS(corregen_principal_axes(points, 0, NULL, NULL, NULL, NULL, NULL),
                 CORREGEN_ERROR_ARGUMENT, "count");
    ASSERT_FAILS(corregen_principal_axes(points, 1, NULL, NULL, NULL, NULL, NULL),
                 CORREGEN_ERROR_DATA, "row 1, column 0");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("axes");
    TCase *axes = add_case(suite, "axes");
    tcase_add_loop_test(axes, axes_variances_and_coordinates_are_found_and_zero_past_the_rank, 0,
                        COUNT_OF(shapes));
    tcase_add_loop_test(axes, a_dominant_axis_does_not_drown_the_others, 0, COUNT_OF(shapes));
    tcase_add_test(axes, an_axis_points_along_its_largest_entry_and_one_point_has_none);
    tcase_add_test(axes, no_axes_or_a_missing_cell_is_refused);
    return suite;
}
