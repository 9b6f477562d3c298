/* Reading the host's matrices, whatever their kind, type and strides. */
#ifndef CG_CORE_MATRIX_H
#define CG_CORE_MATRIX_H

#include "corregen.h"

#include <stdbool.h>

/* Copies and checks the description, not the cells. */
corregen_status cg_matrix_import(corregen_matrix *matrix, const corregen_matrix *hosts,
                                 const char *name);

/* The same, and insists on a shape; `least_rows` and `most_rows` may be equal. */
corregen_status cg_matrix_import_shaped(corregen_matrix *matrix, const corregen_matrix *hosts,
                                        const char *name, int64_t least_rows, int64_t most_rows,
                                        int64_t columns);

typedef struct cg_row_summary {
    bool present;
    uint64_t hash; /* of the values alone, so the same for dense and CSR */
} cg_row_summary;

/* Checks a row of samples, which may be absent or miss cells. Messages call it row `row_number` of
 * `name`. */
corregen_status cg_matrix_check_row(const corregen_matrix *matrix, int64_t row, const char *name,
                                    int64_t row_number, cg_row_summary *summary);

typedef struct cg_row_gaps {
    int64_t nans;
    int64_t coded; /* cells that have the matrix's missing value */
} cg_row_gaps;

/* Also checks the row, which is not marked absent. */
corregen_status cg_matrix_count_gaps(const corregen_matrix *matrix, int64_t row, const char *name,
                                     cg_row_gaps *gaps);

/* Does nothing if `value` is NULL. */
static inline void cg_matrix_mark_missing(corregen_matrix *matrix, const double *value)
{
    matrix->missing_cells |= value != NULL;
    matrix->missing_value = value ? value : matrix->missing_value;
}

/* Checks a matrix in which every cell must be a number. */
corregen_status cg_matrix_check_finite(const corregen_matrix *matrix, const char *name);

/* The readers below trust that the row has been checked, and give NaN for the missing value. */

bool cg_matrix_row_is_missing(const corregen_matrix *matrix, int64_t row);

/* Whether at least `count` cells are other than zero. */
bool cg_matrix_row_has_entries(const corregen_matrix *matrix, int64_t row, int64_t count);

/* Whether every cell is zero or missing. */
bool cg_matrix_row_is_empty(const corregen_matrix *matrix, int64_t row);

void cg_matrix_read_row(const corregen_matrix *matrix, int64_t row, double *values);

/* The cells that are not zero; returns their number. Both arrays hold a whole row. */
int64_t cg_matrix_read_entries(const corregen_matrix *matrix, int64_t row, int32_t *columns,
                               double *values);

/* The row where it lies if it is contiguous float32, else NULL. */
const float *cg_matrix_float_row(const corregen_matrix *matrix, int64_t row);

void cg_matrix_copy(const corregen_matrix *matrix, float *values);

/* Whether `values` already is row-major float32 without padding. */
bool cg_matrix_is_plain(const corregen_matrix *matrix);

/* The host's own memory if it is plain, else a copy in `scratch`. */
const float *cg_matrix_floats(const corregen_matrix *matrix, float *scratch);

/* A quick test that the row is present and holds only finite numbers. False may mean nothing. */
bool cg_matrix_row_is_whole(const corregen_matrix *matrix, int64_t row);

#endif
