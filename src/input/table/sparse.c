#include "input/table/sparse.h"

#include "input/table/cells.h"

#include <inttypes.h>
#include <stdlib.h>

/* Empty rows and columns cost the file nothing but cost us memory and time, so the shape may pass
 * these free sizes only in proportion to the entries. */
enum {
    FREE_ROWS = 10000,
    FREE_COLUMNS = 1 << 20,
    LINES_PER_ENTRY = 100
};

enum {
    WIDE = 256,         /* columns */
    CELLS_PER_ENTRY = 4 /* at least, in a view that is mostly zeros */
};

static int64_t line_count(const sparse_array *self)
{
    return self->column_major ? self->columns : self->rows;
}

bool sparse_array_allocate(sparse_array *self, GError **error)
{
    self->start_count = line_count(self) + 1;
    return (self->starts = allocate(self->start_count, sizeof *self->starts, error)) &&
           (self->indices = allocate(self->count, sizeof *self->indices, error)) &&
           (self->values = allocate(self->count, value_size(self->type), error));
}

void sparse_array_transpose(sparse_array *self)
{
    int64_t rows = self->rows;
    self->rows = self->columns;
    self->columns = rows;
    self->column_major = !self->column_major;
}

void sparse_array_clear(sparse_array *self)
{
    g_free(self->starts);
    g_free(self->indices);
    g_free(self->values);
    *self = (sparse_array){0};
}

/* ---- What a file claims --------------------------------------------------------------------- */

static bool check_size(int64_t rows, int64_t columns, int64_t count, GError **error)
{
    return check_shape(rows, columns, error) &&
           (MAX(rows - FREE_ROWS, columns - FREE_COLUMNS) <= LINES_PER_ENTRY * count ||
            FAIL(error,
                 "it claims %" PRId64 " rows and %" PRId64
                 " columns, over the limit for its %" PRId64 " entries",
                 rows, columns, count));
}

/* There may be spare entries after the last line. */
static bool fits_its_shape(const sparse_array *self)
{
    int64_t lines = line_count(self);
    if (self->start_count != lines + 1 || self->starts[0] != 0 || self->starts[lines] > self->count)
        return false;
    for (int64_t line = 0; line < lines; line++)
        if (self->starts[line] > self->starts[line + 1])
            return false;
    int64_t length = self->column_major ? self->rows : self->columns;
    for (int64_t i = 0; i < self->starts[lines]; i++)
        if (self->indices[i] < 0 || self->indices[i] >= length)
            return false;
    return true;
}

/* ---- Sorting into rows ---------------------------------------------------------------------- */

/* A counting sort. From each row's count, starts[row] becomes the row's end; the entries are then
 * put from the last to the first, which moves it to the row's start. */
static void counts_to_ends(sparse_array *self)
{
    for (int64_t row = 1; row <= self->rows; row++)
        self->starts[row] += self->starts[row - 1];
}

static void put_entry(sparse_array *self, sparse_entry entry)
{
    int64_t at = --self->starts[entry.row];
    self->indices[at] = entry.column;
    set_value(self->type, self->values, at, entry.value);
}

static bool sort_into_rows(const sparse_array *source, sparse_array *target, GError **error)
{
    *target = (sparse_array){.rows = source->rows,
                             .columns = source->columns,
                             .type = source->type,
                             .count = source->starts[source->columns]};
    if (!sparse_array_allocate(target, error))
        return false;
    for (int64_t i = 0; i < target->count; i++)
        target->starts[source->indices[i]]++;
    counts_to_ends(target);
    for (int32_t column = (int32_t)source->columns - 1; column >= 0; column--)
        for (int64_t i = source->starts[column + 1] - 1; i >= source->starts[column]; i--)
            put_entry(target, (sparse_entry){source->indices[i], column,
                                             value_at(source->type, source->values, i)});
    return true;
}

static int compare_columns(const void *left, const void *right)
{
    return ((const sparse_entry *)left)->column - ((const sparse_entry *)right)->column;
}

static bool sort_row(sparse_array *self, int64_t first, int64_t count, GError **error)
{
    int32_t *columns = self->indices + first;
    int64_t sorted = 1;
    while (sorted < count && columns[sorted - 1] <= columns[sorted])
        sorted++;
    if (sorted >= count)
        return true;
    g_autofree sparse_entry *entries = allocate(count, sizeof *entries, error);
    if (!entries)
        return false;
    for (int64_t i = 0; i < count; i++)
        entries[i] = (sparse_entry){0, columns[i], value_at(self->type, self->values, first + i)};
    qsort(entries, (size_t)count, sizeof *entries, compare_columns);
    for (int64_t i = 0; i < count; i++) {
        columns[i] = entries[i].column;
        set_value(self->type, self->values, first + i, entries[i].value);
    }
    return true;
}

/* The library wants each row's columns strictly rising. */
static bool sort_and_add_repeats(sparse_array *self, GError **error)
{
    int64_t stored = 0;
    for (int64_t row = 0; row < self->rows; row++) {
        int64_t first = self->starts[row];
        if (!sort_row(self, first, self->starts[row + 1] - first, error))
            return false;
        self->starts[row] = stored;
        for (int64_t i = first; i < self->starts[row + 1]; i++) {
            double value = value_at(self->type, self->values, i);
            if (i > first && self->indices[stored - 1] == self->indices[i])
                value += value_at(self->type, self->values, --stored);
            self->indices[stored] = self->indices[i];
            set_value(self->type, self->values, stored++, value);
        }
    }
    self->starts[self->rows] = stored;
    return true;
}

/* ---- Into a table --------------------------------------------------------------------------- */

bool table_take_sparse(table *self, sparse_array *array, GError **error)
{
    if (!sort_and_add_repeats(array, error))
        return false;
    corregen_matrix *matrix = &self->matrix;
    table_release(self, matrix->row_starts);
    table_release(self, matrix->column_indices);
    table_release(self, matrix->values);
    matrix->kind = CORREGEN_CSR;
    matrix->type = array->type;
    matrix->rows = array->rows;
    matrix->columns = array->columns;
    matrix->row_starts = table_adopt(self, g_steal_pointer(&array->starts));
    matrix->column_indices = table_adopt(self, g_steal_pointer(&array->indices));
    matrix->values = table_adopt(self, g_steal_pointer(&array->values));
    return true;
}

bool table_set_sparse(table *self, sparse_array *array, GError **error)
{
    if (!check_size(array->rows, array->columns, array->count, error))
        return false;
    if (!fits_its_shape(array))
        return FAIL(error,
                    "the sparse indices are damaged: they do not fit %" PRId64 " rows and %" PRId64
                    " columns",
                    array->rows, array->columns);
    if (!array->column_major)
        return table_take_sparse(self, array, error);
    g_auto(sparse_array) by_rows = {0};
    return sort_into_rows(array, &by_rows, error) && table_take_sparse(self, &by_rows, error);
}

/* Stops counting past `most`. */
static int64_t count_entries(const corregen_matrix *matrix, int64_t most)
{
    int64_t count = 0;
    for (int64_t row = 0; row < matrix->rows && count <= most; row++)
        for (int64_t column = 0; column < matrix->columns; column++)
            count += span_value(matrix, span_of(matrix, row), column) != 0;
    return count;
}

void table_drop_zeros(table *self)
{
    const corregen_matrix dense = self->matrix;
    if (dense.kind != CORREGEN_DENSE || !dense.values || dense.columns < WIDE)
        return;
    const int64_t most = dense.rows * dense.columns / CELLS_PER_ENTRY;
    /* Each cell is written, and a zero is then overwritten; so the last needs a spare place. */
    g_auto(sparse_array) array = {dense.rows, dense.columns, .type = dense.type,
                                  .count = count_entries(&dense, most) + 1};
    if (array.count > most || !sparse_array_allocate(&array, NULL))
        return;
    for (int64_t row = 0, stored = 0; row < dense.rows; array.starts[++row] = stored)
        for (int32_t column = 0; column < dense.columns; column++) {
            const double value = span_value(&dense, span_of(&dense, row), column);
            array.indices[stored] = column;
            set_value(array.type, array.values, stored, value);
            stored += value != 0;
        }
    table_take_sparse(self, &array, NULL);
}

bool table_set_entries(table *self, int64_t rows, int64_t columns, const sparse_entry *entries,
                       int64_t count, GError **error)
{
    g_auto(sparse_array)
        array = {.rows = rows, .columns = columns, .type = CORREGEN_FLOAT64, .count = count};
    if (!check_size(rows, columns, count, error) || !sparse_array_allocate(&array, error))
        return false;
    for (int64_t i = 0; i < count; i++)
        array.starts[entries[i].row]++;
    counts_to_ends(&array);
    for (int64_t i = count - 1; i >= 0; i--)
        put_entry(&array, entries[i]);
    return table_take_sparse(self, &array, error);
}
