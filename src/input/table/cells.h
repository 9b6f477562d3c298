/* The cells of a matrix of either kind and type. */
#ifndef INPUT_TABLE_CELLS_H
#define INPUT_TABLE_CELLS_H

#include <corregen.h>

static inline size_t value_size(int32_t type)
{
    return type == CORREGEN_FLOAT32 ? sizeof(float) : sizeof(double);
}

static inline double value_at(int32_t type, const void *values, int64_t index)
{
    return type == CORREGEN_FLOAT32 ? ((const float *)values)[index]
                                    : ((const double *)values)[index];
}

static inline void set_value(int32_t type, void *values, int64_t index, double value)
{
    if (type == CORREGEN_FLOAT32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

/* Where the values that a row stores lie. */
typedef struct row_span {
    int64_t first, count, step;
} row_span;

static inline row_span span_of(const corregen_matrix *matrix, int64_t row)
{
    if (matrix->kind == CORREGEN_DENSE)
        return (row_span){row * matrix->row_stride, matrix->columns, matrix->column_stride};
    return (row_span){matrix->row_starts[row],
                      matrix->row_starts[row + 1] - matrix->row_starts[row], 1};
}

static inline double span_value(const corregen_matrix *matrix, row_span span, int64_t place)
{
    return value_at(matrix->type, matrix->values, span.first + place * span.step);
}

static inline int64_t span_column(const corregen_matrix *matrix, row_span span, int64_t place)
{
    return matrix->kind == CORREGEN_DENSE ? place : matrix->column_indices[span.first + place];
}

#endif
