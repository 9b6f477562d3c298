/* A table's rows and columns in another order. Sparse matrices stay sparse. */
#ifndef INPUT_TABLE_REARRANGE_H
#define INPUT_TABLE_REARRANGE_H

#include "input/table/table.h"

static inline int64_t table_source(const table *self, int64_t sample)
{
    return self->sources ? self->sources[sample] : sample;
}

/* Rearranges the matrix into `rows` rows as `sources` says. */
bool table_gather_rows(table *self, int64_t rows, GError **error);

/* A matrix in which every row is absent. */
bool table_set_absent(table *self, int64_t rows, int64_t columns, GError **error);

/* Exchanges a dense table's rows and columns, and so its ids and its features, without a copy. */
void table_transpose(table *self);

/* Gives `target`, which may be `source`, the columns at `places` with their names. A place may come
 * only once, and -1 is a column of missing cells. */
bool table_pick_columns(table *target, const table *source, const int64_t *places, int64_t count,
                        GError **error);

#endif
