#include "data/row.h"

#include "core/matrix.h"
#include "core/numbers.h"

#include <math.h>

enum {
    CELLS_PER_ENTRY = 3, /* a row with fewer is read dense */
    BLOCK_CELLS = 1 << 20,
    LINE_ITEMS = 16 /* whole cache lines, so that threads share none */
};

void cg_row_scratch_allocate(cg_row_scratch *scratch, int threads, const corregen_data *data,
                             cg_arena *arena)
{
    int64_t widest = 1;
    for (int view = 0; view < data->views; view++)
        widest = cg_max(widest, data->columns[view]);
    const int64_t width = cg_divide_up(widest, LINE_ITEMS) * LINE_ITEMS;
    const int64_t rows =
        cg_max(1, cg_min(cg_min(CG_MOST_BLOCK_ROWS, data->rows), BLOCK_CELLS / width));
    scratch->width = width;
    scratch->values = CG_NEW_TABLE(arena, double, threads, width);
    scratch->columns = CG_NEW_TABLE(arena, int32_t, threads, width);
    scratch->missing = CG_NEW_TABLE(arena, int32_t, threads, width);
    scratch->block_rows = rows;
    const int64_t rooms = threads * rows;
    scratch->block = CG_NEW_TABLE(arena, float, rooms, width);
    scratch->most_components = cg_min(width, CG_MAX_COMPONENTS);
    scratch->projections = CG_NEW_TABLE(arena, float, rooms, scratch->most_components);
}

static cg_row empty_row(const corregen_matrix *matrix, const cg_row_scratch *scratch, int part)
{
    const int64_t at = part * scratch->width;
    return (cg_row){.width = matrix->columns,
                    .values = scratch->values + at,
                    .columns = scratch->columns + at,
                    .missing = scratch->missing + at};
}

static void find_missing(const corregen_matrix *matrix, cg_row *row)
{
    for (int64_t i = 0; matrix->missing_cells && i < row->count; i++) {
        if (isnan(row->values[i])) {
            row->missing[row->missing_count++] = (int32_t)i;
            row->values[i] = 0;
        }
    }
}

cg_row cg_row_read_entries(const corregen_matrix *matrix, int64_t row,
                           const cg_row_scratch *scratch, int part)
{
    cg_row r = empty_row(matrix, scratch, part);
    r.count = cg_matrix_read_entries(matrix, row, r.columns, r.values);
    find_missing(matrix, &r);
    return r;
}

cg_row cg_row_read(const corregen_matrix *matrix, int64_t row, const cg_row_scratch *scratch,
                   int part)
{
    if (!cg_matrix_row_has_entries(matrix, row, matrix->columns / CELLS_PER_ENTRY + 1))
        return cg_row_read_entries(matrix, row, scratch, part);
    cg_row r = empty_row(matrix, scratch, part);
    r.columns = NULL;
    r.count = r.width;
    cg_matrix_read_row(matrix, row, r.values);
    if (!cg_matrix_row_is_whole(matrix, row))
        find_missing(matrix, &r);
    return r;
}

void cg_row_make_dense(cg_row *row)
{
    if (!row->columns)
        return;
    for (int64_t i = 0; i < row->missing_count; i++)
        row->missing[i] = row->columns[row->missing[i]];
    /* In place and from the end, as a value only ever moves to the right. */
    memset(row->values + row->count, 0, (size_t)(row->width - row->count) * sizeof *row->values);
    for (int64_t i = row->count - 1; i >= 0; i--) {
        const double value = row->values[i];
        row->values[i] = 0;
        row->values[row->columns[i]] = value;
    }
    row->columns = NULL;
    row->count = row->width;
}
