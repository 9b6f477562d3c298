#include "input/table/missing.h"

#include "input/table/cells.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static bool count_nans(const corregen_matrix *matrix, int64_t row, int64_t *nans, GError **error)
{
    row_span span = span_of(matrix, row);
    for (int64_t i = 0; i < span.count; i++) {
        double value = span_value(matrix, span, i);
        if (fabs(value) > FLT_MAX)
            return FAIL(error, "row %" PRId64 ", column %" PRId64 " (from 0) is %s", row,
                        span_column(matrix, span, i),
                        isinf(value) ? "infinite" : "too large for float32");
        *nans += isnan(value) != 0;
    }
    return true;
}

bool table_find_missing(table *self, GError **error)
{
    corregen_matrix *matrix = &self->matrix;
    uint8_t *present = table_allocate(self, matrix->rows, 1, error);
    if (!present)
        return false;
    matrix->missing_cells = 0;
    for (int64_t row = 0; row < matrix->rows; row++) {
        int64_t nans = 0;
        if (matrix->present && !matrix->present[row])
            continue;
        if (!count_nans(matrix, row, &nans, error))
            return false;
        present[row] = nans < matrix->columns;
        matrix->missing_cells += present[row] ? nans : 0;
    }
    matrix->present = present;
    return true;
}
