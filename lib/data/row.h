/* One raw row as doubles. Its form follows its values and not how the host stores them, so a sparse
 * view and its dense twin go through the same arithmetic. */
#ifndef CG_DATA_ROW_H
#define CG_DATA_ROW_H

#include "data/data.h"

typedef struct cg_row {
    int64_t width;
    int64_t count;    /* of the values */
    double *values;   /* a missing cell reads as 0 */
    int32_t *columns; /* of the values; NULL if the row is dense, with a value for each column */
    int64_t missing_count;
    int32_t *missing; /* places among the values */
} cg_row;

static inline int64_t cg_row_column(const cg_row *row, int64_t place)
{
    return row->columns ? row->columns[place] : place;
}

/* Whether it is quicker to multiply its entries one by one than its cells in a dense product. */
static inline bool cg_row_is_very_sparse(const cg_row *row)
{
    const int64_t cells_per_entry = 16;
    return row->columns && row->count * cells_per_entry <= row->width;
}

/* A sum over the observed cells, times this, estimates the sum over the whole row. */
static inline double cg_row_missing_factor(const cg_row *row)
{
    return (double)row->width / (double)(row->width - row->missing_count);
}

#define CG_MAX_COMPONENTS  1024
#define CG_MOST_BLOCK_ROWS 64

/* Room in each thread for one raw row, and for a block of dense rows and their projections. */
typedef struct cg_row_scratch {
    int64_t width;
    double *values;
    int32_t *columns;
    int32_t *missing;
    int64_t block_rows;
    float *block;
    int64_t most_components;
    float *projections;
} cg_row_scratch;

/* For any view of the data, of which it reads only the shape. */
void cg_row_scratch_allocate(cg_row_scratch *scratch, int threads, const corregen_data *data,
                             cg_arena *arena);

/* Both put the row in thread `part`'s room. The first lists the cells that are not zero; the second
 * does so only if they are few, and otherwise gives a dense row. */
cg_row cg_row_read_entries(const corregen_matrix *matrix, int64_t row,
                           const cg_row_scratch *scratch, int part);
cg_row cg_row_read(const corregen_matrix *matrix, int64_t row, const cg_row_scratch *scratch,
                   int part);

void cg_row_make_dense(cg_row *row);

#endif
