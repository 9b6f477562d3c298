#include "input/table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

table *table_new(const char *name)
{
    table *self = g_new0(table, 1);
    self->name = one_line(name);
    self->reading = g_string_new(NULL);
    self->matrix.size = sizeof self->matrix;
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->strings = g_string_chunk_new(4096);
    return self;
}

void table_free(table *self)
{
    g_free(self->name);
    g_string_free(self->reading, TRUE);
    g_ptr_array_unref(self->memory);
    g_string_chunk_free(self->strings);
    g_free(self);
}

void *table_allocate(table *self, int64_t count, size_t item_size, GError **error)
{
    void *memory = allocate(count, item_size, error);
    if (memory)
        g_ptr_array_add(self->memory, memory);
    return memory;
}

bool check_shape(int64_t rows, int64_t columns, GError **error)
{
    if (rows < 1 || columns < 1)
        return FAIL(error, "no data: it has %" PRId64 " rows and %" PRId64 " columns", rows,
                    columns);
    if (rows > CORREGEN_MAX_ROWS)
        return FAIL(error, "%" PRId64 " rows are over the limit of %d", rows, CORREGEN_MAX_ROWS);
    if (columns > CORREGEN_MAX_COLUMNS)
        return FAIL(error, "%" PRId64 " columns are over the limit of %d", columns,
                    CORREGEN_MAX_COLUMNS);
    return true;
}

/* ---- Dense matrices ------------------------------------------------------------------------- */

dense_array dense_array_transposed(dense_array array)
{
    return (dense_array){array.type, array.elements, array.columns, array.rows,
                         !array.column_major};
}

static size_t value_size(const corregen_matrix *matrix)
{
    return matrix->type == CORREGEN_FLOAT32 ? sizeof(float) : sizeof(double);
}

static double value_at(const corregen_matrix *matrix, int64_t index)
{
    return matrix->type == CORREGEN_FLOAT32 ? ((const float *)matrix->values)[index]
                                            : ((const double *)matrix->values)[index];
}

static bool convert_elements(table *self, dense_array array, GError **error)
{
    int64_t count = array.rows * array.columns;
    void *values = table_allocate(self, count, value_size(&self->matrix), error);
    if (!values)
        return false;
    for (int64_t i = 0; i < count; i++) {
        double value = element_at(array.type, array.elements, (size_t)i);
        if (self->matrix.type == CORREGEN_FLOAT32)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    }
    self->matrix.values = values;
    return true;
}

bool table_set_dense(table *self, dense_array array, void *memory, GError **error)
{
    g_autofree void *owned = memory;
    if (!check_shape(array.rows, array.columns, error))
        return false;
    corregen_matrix *matrix = &self->matrix;
    matrix->type = element_fits_float(array.type) ? CORREGEN_FLOAT32 : CORREGEN_FLOAT64;
    matrix->rows = array.rows;
    matrix->columns = array.columns;
    matrix->row_stride = array.column_major ? 1 : array.columns;
    matrix->column_stride = array.column_major ? array.rows : 1;

    size_t size = value_size(matrix);
    if (array.type.kind != 'f' || array.type.size != size || array.type.swapped ||
        (uintptr_t)array.elements % size != 0)
        return convert_elements(self, array, error);
    matrix->values = array.elements;
    g_ptr_array_add(self->memory, g_steal_pointer(&owned));
    return true;
}

/* Where the values that a row stores lie. */
typedef struct row_span {
    int64_t first, count, step;
} row_span;

static row_span span_of(const corregen_matrix *matrix, int64_t row)
{
    if (matrix->kind == CORREGEN_DENSE)
        return (row_span){row * matrix->row_stride, matrix->columns, matrix->column_stride};
    return (row_span){matrix->row_starts[row],
                      matrix->row_starts[row + 1] - matrix->row_starts[row], 1};
}

static int64_t column_of(const corregen_matrix *matrix, row_span span, int64_t place)
{
    return matrix->kind == CORREGEN_DENSE ? place : matrix->column_indices[span.first + place];
}

/* ---- Labels --------------------------------------------------------------------------------- */

bool table_start_labels(table *self, int64_t rows, GError **error)
{
    self->matrix.rows = rows;
    self->labels = table_allocate(self, rows, sizeof *self->labels, error);
    return self->labels != NULL;
}

bool table_set_label(table *self, int64_t row, const char *text, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return FAIL(error, "the label \"%.40s\" is not UTF-8", text);
    bool is_missing = !*text || g_str_equal(text, "NA") || g_ascii_strcasecmp(text, "nan") == 0;
    self->labels[row] = is_missing ? NULL : g_string_chunk_insert_const(self->strings, text);
    return true;
}

void table_set_numeric_label(table *self, int64_t row, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(value))
        self->labels[row] =
            g_string_chunk_insert_const(self->strings, g_ascii_dtostr(text, sizeof text, value));
}

bool table_convert_to_labels(table *self, GError **error)
{
    const corregen_matrix numbers = self->matrix;
    if (numbers.rows != 1 && numbers.columns != 1)
        return FAIL(error, "labels must be one row or one column, not %" PRId64 " x %" PRId64,
                    numbers.rows, numbers.columns);
    if (!table_start_labels(self, numbers.rows * numbers.columns, error))
        return false;
    self->matrix.columns = 0;
    if (numbers.kind == CORREGEN_CSR)
        for (int64_t row = 0; row < self->matrix.rows; row++)
            table_set_numeric_label(self, row, 0);
    for (int64_t row = 0; row < numbers.rows; row++) {
        row_span span = span_of(&numbers, row);
        for (int64_t i = 0; i < span.count; i++) {
            int64_t sample = row + column_of(&numbers, span, i);
            self->labels[sample] = NULL;
            table_set_numeric_label(self, sample, value_at(&numbers, span.first + i * span.step));
        }
    }
    return true;
}

/* ---- Absent rows ---------------------------------------------------------------------------- */

static bool refuse_cell(int64_t row, int64_t column, double value, GError **error)
{
    const char *fault = isnan(value)   ? "is NaN, and only a whole row may be missing"
                        : isinf(value) ? "is infinite"
                                       : "is too large for float32";
    return FAIL(error, "row %" PRId64 ", column %" PRId64 " (from 0) %s", row, column, fault);
}

static bool check_row(const corregen_matrix *matrix, int64_t row, bool *absent, GError **error)
{
    row_span span = span_of(matrix, row);
    int64_t nans = 0;
    int64_t first_bad = -1;
    for (int64_t i = 0; i < span.count; i++) {
        double value = value_at(matrix, span.first + i * span.step);
        if (fabs(value) <= FLT_MAX)
            continue;
        nans += isnan(value) != 0;
        if (first_bad < 0)
            first_bad = i;
    }
    *absent = nans == matrix->columns;
    if (first_bad < 0 || *absent)
        return true;
    return refuse_cell(row, column_of(matrix, span, first_bad),
                       value_at(matrix, span.first + first_bad * span.step), error);
}

bool table_find_absent_rows(table *self, GError **error)
{
    corregen_matrix *matrix = &self->matrix;
    uint8_t *present = table_allocate(self, matrix->rows, 1, error);
    if (!present)
        return false;
    for (int64_t row = 0; row < matrix->rows; row++) {
        bool absent = false;
        if (!check_row(matrix, row, &absent, error))
            return false;
        present[row] = !absent;
    }
    matrix->present = present;
    return true;
}

/* ---- Rearranging ---------------------------------------------------------------------------- */

static bool gather_dense(table *self, int64_t rows, GError **error)
{
    corregen_matrix *matrix = &self->matrix;
    double *values = table_allocate(self, rows * matrix->columns, sizeof *values, error);
    if (!values)
        return false;
    double *next = values;
    for (int64_t row = 0; row < rows; row++) {
        int64_t source = self->sources[row];
        row_span span = span_of(matrix, source);
        for (int64_t i = 0; i < span.count; i++)
            *next++ = source < 0 ? NAN : value_at(matrix, span.first + i * span.step);
    }
    g_ptr_array_remove(self->memory, (void *)matrix->values);
    matrix->type = CORREGEN_FLOAT64;
    matrix->values = values;
    matrix->row_stride = matrix->columns;
    matrix->column_stride = 1;
    return true;
}

/* A sparse view has no ids and no blank rows, so the join only ever adds rows at its end. */
static bool extend_sparse(table *self, int64_t rows, GError **error)
{
    corregen_matrix *matrix = &self->matrix;
    int64_t *starts = table_allocate(self, rows + 1, sizeof *starts, error);
    if (!starts)
        return false;
    for (int64_t row = 0; row <= rows; row++)
        starts[row] = matrix->row_starts[MIN(row, matrix->rows)];
    matrix->row_starts = starts;
    return true;
}

bool table_gather(table *self, int64_t rows, GError **error)
{
    if (!self->sources)
        return true;
    corregen_matrix *matrix = &self->matrix;
    uint8_t *present = table_allocate(self, rows, 1, error);
    if (!present || !(matrix->kind == CORREGEN_DENSE ? gather_dense(self, rows, error)
                                                     : extend_sparse(self, rows, error)))
        return false;
    for (int64_t row = 0; row < rows; row++)
        present[row] = self->sources[row] >= 0 && matrix->present[self->sources[row]];
    matrix->rows = rows;
    matrix->present = present;
    return true;
}
