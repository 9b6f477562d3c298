#include "input/sparse.h"

#include <inttypes.h>
#include <stdlib.h>

/* Empty rows and columns cost the file nothing but cost us memory and time, so the shape may pass
 * these free sizes only in proportion to the entries. */
enum {
    FREE_ROWS = 10000,
    FREE_COLUMNS = 1 << 20,
    LINES_PER_ENTRY = 100
};

static int compare_entries(const void *left, const void *right)
{
    const sparse_entry *a = left;
    const sparse_entry *b = right;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

bool table_set_sparse(table *self, int64_t rows, int64_t columns, sparse_entry *entries,
                      int64_t count, GError **error)
{
    if (!check_shape(rows, columns, error))
        return false;
    if (MAX(rows - FREE_ROWS, columns - FREE_COLUMNS) > LINES_PER_ENTRY * count)
        return FAIL(error,
                    "it claims %" PRId64 " rows and %" PRId64
                    " columns, over the limit for its %" PRId64 " entries",
                    rows, columns, count);
    int64_t *starts = table_allocate(self, rows + 1, sizeof *starts, error);
    int32_t *indices = starts ? table_allocate(self, count, sizeof *indices, error) : NULL;
    double *values = indices ? table_allocate(self, count, sizeof *values, error) : NULL;
    if (!values)
        return false;

    if (count > 1)
        qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    int64_t stored = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || compare_entries(&entries[i - 1], &entries[i]) != 0) {
            indices[stored++] = entries[i].column;
            starts[entries[i].row + 1]++;
        }
        values[stored - 1] += entries[i].value;
    }
    for (int64_t row = 0; row < rows; row++)
        starts[row + 1] += starts[row];

    self->matrix = (corregen_matrix){.size = sizeof self->matrix,
                                     .kind = CORREGEN_CSR,
                                     .type = CORREGEN_FLOAT64,
                                     .rows = rows,
                                     .columns = columns,
                                     .values = values,
                                     .row_starts = starts,
                                     .column_indices = indices};
    g_string_append_printf(self->reading, ", sparse with %" PRId64 " entries", stored);
    return true;
}
