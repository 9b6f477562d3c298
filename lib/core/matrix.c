#include "core/matrix.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/random.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    RUN = 32 /* cells that are counted together */
};

/* A row's stored cells: `count` values from `first` on, `stride` apart. */
typedef struct span {
    int64_t first;
    int64_t stride;
    int64_t count;
    const int32_t *columns; /* NULL if dense */
} span;

static span row_span(const corregen_matrix *matrix, int64_t row)
{
    if (matrix->kind == CORREGEN_DENSE)
        return (span){row * matrix->row_stride, matrix->column_stride, matrix->columns, NULL};
    const int64_t first = matrix->row_starts[row];
    const int64_t count = matrix->row_starts[row + 1] - first;
    return (span){first, 1, count, count > 0 ? matrix->column_indices + first : NULL};
}

static double stored_value(const corregen_matrix *matrix, const span *cells, int64_t i)
{
    const int64_t at = cells->first + i * cells->stride;
    return matrix->type == CORREGEN_FLOAT32 ? ((const float *)matrix->values)[at]
                                            : ((const double *)matrix->values)[at];
}

/* In float32, so that a code is found in a file of either type. */
static bool is_coded(const corregen_matrix *matrix, double value)
{
    return matrix->missing_value && (float)value == (float)*matrix->missing_value;
}

static double span_value(const corregen_matrix *matrix, const span *cells, int64_t i)
{
    const double value = stored_value(matrix, cells, i);
    return is_coded(matrix, value) ? NAN : value;
}

/* Whether the cells that a sparse row leaves out are missing. */
static bool has_unstored_gaps(const corregen_matrix *matrix, const span *cells)
{
    return cells->count < matrix->columns && is_coded(matrix, 0);
}

/* Loops over contiguous float32 vectorise, and have versions of their own. */
static bool is_float_span(const corregen_matrix *matrix, const span *cells)
{
    return matrix->type == CORREGEN_FLOAT32 && cells->stride == 1 && !matrix->missing_value;
}

static bool has_float_rows(const corregen_matrix *matrix)
{
    return matrix->kind == CORREGEN_DENSE && matrix->type == CORREGEN_FLOAT32 &&
           matrix->column_stride == 1;
}

static bool floats_are_finite(const float *values, int64_t count)
{
    const uint32_t exponent = 0x7f800000;
    uint32_t carries = 0;
#pragma omp simd reduction(| : carries)
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & exponent) + (1U << 23);
    }
    /* Only an exponent of all ones carries into the sign bit. */
    return carries >> 31 == 0;
}

bool cg_matrix_row_is_whole(const corregen_matrix *matrix, int64_t row)
{
    return has_float_rows(matrix) && !matrix->missing_value &&
           (!matrix->present || matrix->present[row]) &&
           floats_are_finite(cg_matrix_float_row(matrix, row), matrix->columns);
}

/* Of RUN floats, a bit for each. */
static uint32_t nonzero_floats(const float *values)
{
    typedef float four_floats __attribute__((vector_size(16)));
    typedef uint32_t four_words __attribute__((vector_size(16)));
    four_words bits = {0};
    four_words places = {1, 2, 4, 8};
#pragma GCC unroll 8
    for (int i = 0; i < RUN; i += 4, places <<= 4) {
        four_floats four;
        memcpy(&four, values + i, sizeof four);
        bits |= (four_words)(four != 0) & places;
    }
    return bits[0] | bits[1] | bits[2] | bits[3];
}

/* Bit i says whether cell `first` + i is not zero. There are at most RUN. */
static uint32_t find_entries(const corregen_matrix *matrix, const span *cells, int64_t first,
                             int64_t count)
{
    uint32_t entries = 0;
    if (count == RUN && is_float_span(matrix, cells))
        return nonzero_floats((const float *)matrix->values + cells->first + first);
    for (int64_t i = 0; i < count; i++)
        entries |= (uint32_t)(span_value(matrix, cells, first + i) != 0) << i;
    return entries;
}

static int64_t span_column(const span *cells, int64_t i)
{
    return cells->columns ? cells->columns[i] : i;
}

static corregen_status check_storage(const corregen_matrix *matrix, const char *name)
{
    if (matrix->kind == CORREGEN_CSR) {
        if (!matrix->row_starts ||
            (matrix->row_starts[matrix->rows] != 0 && !(matrix->values && matrix->column_indices)))
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "%s is CSR but lacks values, row_starts or column_indices", name);
        return CORREGEN_OK;
    }
    if (!matrix->values)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the values of %s are NULL", name);
    if (matrix->row_stride == 0 && matrix->column_stride == 0 && matrix->rows * matrix->columns > 1)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the strides of %s are not set", name);
    const double reach = fabs((double)matrix->row_stride) * (double)(matrix->rows - 1) +
                         fabs((double)matrix->column_stride) * (double)(matrix->columns - 1);
    if (reach > 0x1p56)
        return CG_FAIL(CORREGEN_ERROR_LIMIT, "the strides of %s reach past any memory", name);
    return CORREGEN_OK;
}

corregen_status cg_matrix_import(corregen_matrix *matrix, const corregen_matrix *hosts,
                                 const char *name)
{
    CG_TRY(cg_import(matrix, sizeof *matrix, hosts, name));
    if (matrix->kind != CORREGEN_DENSE && matrix->kind != CORREGEN_CSR)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s has the unknown kind %d", name, matrix->kind);
    if (matrix->type != CORREGEN_FLOAT32 && matrix->type != CORREGEN_FLOAT64)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s has the unknown type %d", name, matrix->type);
    if (matrix->rows < 0 || matrix->columns < 1)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s has the shape %" PRId64 " x %" PRId64, name,
                       matrix->rows, matrix->columns);
    if (matrix->rows > CORREGEN_MAX_ROWS || matrix->columns > CORREGEN_MAX_COLUMNS)
        return CG_FAIL(CORREGEN_ERROR_LIMIT,
                       "%s is %" PRId64 " x %" PRId64 "; the limits are %d rows and %d columns",
                       name, matrix->rows, matrix->columns, CORREGEN_MAX_ROWS,
                       CORREGEN_MAX_COLUMNS);
    cg_matrix_mark_missing(matrix, matrix->missing_value);
    return matrix->rows == 0 ? CORREGEN_OK : check_storage(matrix, name);
}

corregen_status cg_matrix_import_shaped(corregen_matrix *matrix, const corregen_matrix *hosts,
                                        const char *name, int64_t least_rows, int64_t most_rows,
                                        int64_t columns)
{
    CG_TRY(cg_matrix_import(matrix, hosts, name));
    if (matrix->columns != columns)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s has %" PRId64 " columns, not %" PRId64, name,
                       matrix->columns, columns);
    if (matrix->rows < least_rows || matrix->rows > most_rows) {
        const bool few = matrix->rows < least_rows;
        const char *bound = few ? "at least " : "at most ";
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s must have %s%" PRId64 " rows, not %" PRId64,
                       name, least_rows == most_rows ? "" : bound, few ? least_rows : most_rows,
                       matrix->rows);
    }
    return CORREGEN_OK;
}

static corregen_status check_csr_row(const corregen_matrix *matrix, int64_t row, const char *name,
                                     int64_t row_number)
{
    const int64_t first = matrix->row_starts[row];
    const int64_t end = matrix->row_starts[row + 1];
    if (first < 0 || end < first || end > matrix->row_starts[matrix->rows])
        return CG_FAIL(CORREGEN_ERROR_DATA, "%s, row %" PRId64 ": row_starts does not rise", name,
                       row_number);
    for (int64_t i = first, previous = -1; i < end; previous = matrix->column_indices[i++])
        if (matrix->column_indices[i] <= previous || matrix->column_indices[i] >= matrix->columns)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "%s, row %" PRId64 ": column index %d is out of range or of order", name,
                           row_number, matrix->column_indices[i]);
    return CORREGEN_OK;
}

bool cg_matrix_row_is_missing(const corregen_matrix *matrix, int64_t row)
{
    const span cells = row_span(matrix, row);
    for (int64_t i = 0; i < cells.count; i++)
        if (!isnan(span_value(matrix, &cells, i)))
            return false;
    return cells.count == matrix->columns || has_unstored_gaps(matrix, &cells);
}

static corregen_status refuse_cell(const char *name, int64_t row, int64_t column, double value)
{
    const char *problem = isinf(value) ? "infinite" : "too large for float32";
    return CG_FAIL(CORREGEN_ERROR_DATA, "%s, row %" PRId64 ", column %" PRId64 " is %s", name, row,
                   column, isnan(value) ? "NaN" : problem);
}

static uint64_t hash_cell(double value, int64_t column)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return cg_mix(bits + (uint64_t)column);
}

static uint64_t hash_whole_row(const corregen_matrix *matrix, const span *cells)
{
    const float *floats = (const float *)matrix->values + cells->first;
    uint64_t hash = 1;
    for (int64_t first = 0; first < cells->count; first += RUN)
        for (uint32_t left = find_entries(matrix, cells, first, cg_min(RUN, cells->count - first));
             left; left &= left - 1)
            hash += hash_cell(floats[first + __builtin_ctz(left)], first + __builtin_ctz(left));
    return hash;
}

corregen_status cg_matrix_check_row(const corregen_matrix *matrix, int64_t row, const char *name,
                                    int64_t row_number, cg_row_summary *summary)
{
    *summary = (cg_row_summary){0};
    if (matrix->present && !matrix->present[row])
        return CORREGEN_OK;
    if (matrix->kind == CORREGEN_CSR)
        CG_TRY(check_csr_row(matrix, row, name, row_number));
    const span cells = row_span(matrix, row);
    if (cg_matrix_row_is_missing(matrix, row))
        return CORREGEN_OK;
    if (cg_matrix_row_is_whole(matrix, row)) {
        *summary = (cg_row_summary){true, hash_whole_row(matrix, &cells)};
        return CORREGEN_OK;
    }
    uint64_t hash = 1;
    for (int64_t i = 0; i < cells.count; i++) {
        const double value = stored_value(matrix, &cells, i);
        if (!islessequal(fabs(value), FLT_MAX)) {
            if (!isnan(value) || !matrix->missing_cells)
                return refuse_cell(name, row_number, span_column(&cells, i), value);
            hash += cg_mix(~(uint64_t)span_column(&cells, i)); /* whatever the NaN's bits */
            continue;
        }
        hash += value == 0 ? 0 : hash_cell(value, span_column(&cells, i));
    }
    *summary = (cg_row_summary){true, hash};
    return CORREGEN_OK;
}

corregen_status cg_matrix_count_gaps(const corregen_matrix *matrix, int64_t row, const char *name,
                                     cg_row_gaps *gaps)
{
    if (matrix->kind == CORREGEN_CSR)
        CG_TRY(check_csr_row(matrix, row, name, row));
    const span cells = row_span(matrix, row);
    cg_row_gaps found = {0, has_unstored_gaps(matrix, &cells) ? matrix->columns - cells.count : 0};
    for (int64_t i = cg_matrix_row_is_whole(matrix, row) ? cells.count : 0; i < cells.count; i++) {
        const double value = stored_value(matrix, &cells, i);
        if (isgreater(fabs(value), FLT_MAX))
            return refuse_cell(name, row, span_column(&cells, i), value);
        found.nans += isnan(value) != 0;
        found.coded += is_coded(matrix, value);
    }
    *gaps = found;
    return CORREGEN_OK;
}

corregen_status cg_matrix_check_finite(const corregen_matrix *matrix, const char *name)
{
    corregen_matrix complete = *matrix;
    complete.missing_cells = 0;
    if (matrix->missing_value)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s cannot have a missing value", name);
    for (int64_t row = 0; row < matrix->rows; row++) {
        if (cg_matrix_row_is_whole(matrix, row))
            continue;
        cg_row_summary summary;
        CG_TRY(cg_matrix_check_row(&complete, row, name, row, &summary));
        if (!summary.present)
            return CG_FAIL(CORREGEN_ERROR_DATA, "%s, row %" PRId64 " is NaN or marked absent", name,
                           row);
    }
    return CORREGEN_OK;
}

bool cg_matrix_row_has_entries(const corregen_matrix *matrix, int64_t row, int64_t count)
{
    const span cells = row_span(matrix, row);
    count -= has_unstored_gaps(matrix, &cells) ? matrix->columns - cells.count : 0;
    for (int64_t first = 0; count > 0 && count <= cells.count - first; first += RUN)
        count -= __builtin_popcount(
            find_entries(matrix, &cells, first, cg_min(RUN, cells.count - first)));
    return count <= 0;
}

bool cg_matrix_row_is_empty(const corregen_matrix *matrix, int64_t row)
{
    const span cells = row_span(matrix, row);
    for (int64_t i = 0; i < cells.count; i++)
        if (islessgreater(span_value(matrix, &cells, i), 0))
            return false;
    return true;
}

void cg_matrix_read_row(const corregen_matrix *matrix, int64_t row, double *values)
{
    const span cells = row_span(matrix, row);
    if (is_float_span(matrix, &cells) && cells.count == matrix->columns) {
        const float *floats = (const float *)matrix->values + cells.first;
#pragma omp simd
        for (int64_t i = 0; i < cells.count; i++)
            values[i] = floats[i];
        return;
    }
    if (has_unstored_gaps(matrix, &cells))
        for (int64_t j = 0; j < matrix->columns; j++)
            values[j] = NAN;
    else if (cells.count < matrix->columns)
        memset(values, 0, (size_t)matrix->columns * sizeof *values);
    for (int64_t i = 0; i < cells.count; i++)
        values[span_column(&cells, i)] = span_value(matrix, &cells, i);
}

int64_t cg_matrix_read_entries(const corregen_matrix *matrix, int64_t row, int32_t *columns,
                               double *values)
{
    const span cells = row_span(matrix, row);
    int64_t count = 0;
    if (has_unstored_gaps(matrix, &cells)) {
        cg_matrix_read_row(matrix, row, values);
        for (; count < matrix->columns; count++)
            columns[count] = (int32_t)count;
        return count;
    }
    for (int64_t first = 0; first < cells.count; first += RUN) {
        uint32_t entries = find_entries(matrix, &cells, first, cg_min(RUN, cells.count - first));
        for (; entries; entries &= entries - 1) {
            const int64_t i = first + __builtin_ctz(entries);
            columns[count] = (int32_t)span_column(&cells, i);
            values[count++] = span_value(matrix, &cells, i);
        }
    }
    return count;
}

const float *cg_matrix_float_row(const corregen_matrix *matrix, int64_t row)
{
    return has_float_rows(matrix) ? (const float *)matrix->values + row * matrix->row_stride : NULL;
}

void cg_matrix_copy(const corregen_matrix *matrix, float *values)
{
    for (int64_t row = 0; row < matrix->rows; row++, values += matrix->columns) {
        const span cells = row_span(matrix, row);
        if (cells.count < matrix->columns)
            cg_zero(values, matrix->columns);
        for (int64_t i = 0; i < cells.count; i++)
            values[span_column(&cells, i)] = (float)span_value(matrix, &cells, i);
    }
}

bool cg_matrix_is_plain(const corregen_matrix *matrix)
{
    return has_float_rows(matrix) && matrix->row_stride == matrix->columns;
}

const float *cg_matrix_floats(const corregen_matrix *matrix, float *scratch)
{
    if (cg_matrix_is_plain(matrix))
        return matrix->values;
    cg_matrix_copy(matrix, scratch);
    return scratch;
}
