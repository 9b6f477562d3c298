#include "run/noise.h"

#include "input/table/cells.h"

#include <math.h>

static void *allocate(noisy_data *noisy, int64_t count, size_t item_bytes)
{
    void *memory = g_malloc0_n((size_t)MAX(count, 1), item_bytes);
    g_ptr_array_add(noisy->storage, memory);
    return memory;
}

static void copy_values(const corregen_matrix *matrix, row_span span, void *values, int64_t first)
{
    for (int64_t i = 0; i < span.count; i++)
        set_value(matrix->type, values, first + i, span_value(matrix, span, i));
}

static void permute_dense(noisy_data *noisy, corregen_matrix *matrix, const int64_t *origin)
{
    void *values = allocate(noisy, matrix->rows * matrix->columns, value_size(matrix->type));
    for (int64_t i = 0; i < matrix->rows; i++)
        copy_values(matrix, span_of(matrix, origin[i]), values, i * matrix->columns);
    matrix->values = values;
    matrix->row_stride = matrix->columns;
    matrix->column_stride = 1;
}

static void permute_sparse(noisy_data *noisy, corregen_matrix *matrix, const int64_t *origin)
{
    int64_t entries = matrix->row_starts[matrix->rows];
    void *values = allocate(noisy, entries, value_size(matrix->type));
    int32_t *columns = allocate(noisy, entries, sizeof *columns);
    int64_t *starts = allocate(noisy, matrix->rows + 1, sizeof *starts);
    for (int64_t i = 0; i < matrix->rows; i++) {
        row_span span = span_of(matrix, origin[i]);
        copy_values(matrix, span, values, starts[i]);
        for (int64_t j = 0; j < span.count; j++)
            columns[starts[i] + j] = (int32_t)span_column(matrix, span, j);
        starts[i + 1] = starts[i] + span.count;
    }
    matrix->values = values;
    matrix->column_indices = columns;
    matrix->row_starts = starts;
}

/* Points `matrix` at a copy of its rows, in the order of `origin`. */
static void permute(noisy_data *noisy, corregen_matrix *matrix, const int64_t *origin)
{
    if (matrix->kind == CORREGEN_CSR)
        permute_sparse(noisy, matrix, origin);
    else
        permute_dense(noisy, matrix, origin);
    if (matrix->present) {
        uint8_t *present = allocate(noisy, matrix->rows, sizeof *present);
        for (int64_t i = 0; i < matrix->rows; i++)
            present[i] = matrix->present[origin[i]];
        matrix->present = present;
    }
}

/* `row` starts as zeros. An absent one becomes NaNs. */
static void copy_row(const corregen_matrix *matrix, int64_t i, float *row)
{
    row_span span = span_of(matrix, i);
    if (matrix->present && !matrix->present[i])
        for (int64_t j = 0; j < matrix->columns; j++)
            row[j] = NAN;
    else
        for (int64_t j = 0; j < span.count; j++)
            row[span_column(matrix, span, j)] = (float)span_value(matrix, span, j);
}

/* Points `matrix` at a noisy copy, which is dense because the noise is. */
static bool corrupt(noisy_data *noisy, corregen_matrix *matrix, double share, uint64_t seed,
                    GError **error)
{
    float *values = g_try_new0(float, matrix->rows * matrix->columns);
    if (!values)
        return FAIL(error, "out of memory: --corrupt needs a dense copy of each view");
    g_ptr_array_add(noisy->storage, values);
    for (int64_t i = 0; i < matrix->rows; i++)
        copy_row(matrix, i, values + i * matrix->columns);
    int64_t missing_cells = matrix->missing_cells;
    *matrix = corregen_matrix_of(values, matrix->rows, matrix->columns);
    matrix->missing_cells = missing_cells;
    return library_ok(
        corregen_noise_corrupt(values, matrix->rows, matrix->columns, share, seed, NULL, NULL),
        error);
}

bool noisy_data_init(noisy_data *noisy, const dataset *input, noise_level level, uint64_t seed,
                     GError **error)
{
    noisy->storage = g_ptr_array_new_with_free_func(g_free);
    corregen_matrix views[CORREGEN_MAX_VIEWS];
    const corregen_matrix *pointers[CORREGEN_MAX_VIEWS];
    for (int32_t v = 0; v < input->view_count; v++) {
        views[v] = input->views[v].matrix;
        pointers[v] = &views[v];
    }

    /* No two draws share a seed, in this run or in one with another seed. */
    uint64_t draw = seed * 2 * CORREGEN_MAX_VIEWS;
    for (int32_t v = 1; v < input->view_count; v++) {
        int64_t *origin = allocate(noisy, input->rows, sizeof *origin);
        if (!library_ok(corregen_noise_mismatch(input->rows, level.mismatch, draw++, NULL, origin),
                        error))
            return false;
        permute(noisy, &views[v], origin);
        noisy->origin[v] = origin;
    }
    if (!library_ok(corregen_data_create(pointers, input->view_count, NULL, &noisy->mismatched),
                    error))
        return false;
    if (level.corrupt == 0)
        return true;

    for (int32_t v = 0; v < input->view_count; v++)
        if (!corrupt(noisy, &views[v], level.corrupt, draw++, error))
            return false;
    return library_ok(corregen_data_create(pointers, input->view_count, NULL, &noisy->corrupted),
                      error);
}

void noisy_data_clear(noisy_data *noisy)
{
    corregen_data_free(noisy->corrupted);
    corregen_data_free(noisy->mismatched);
    if (noisy->storage)
        g_ptr_array_unref(noisy->storage);
}
