#include "input/table/dense.h"

#include "input/table/cells.h"

dense_array dense_array_transposed(dense_array array)
{
    return (dense_array){array.type, array.elements, array.columns, array.rows,
                         !array.column_major};
}

static int32_t exact_type(element_type type)
{
    return element_fits_float(type) ? CORREGEN_FLOAT32 : CORREGEN_FLOAT64;
}

void *dense_array_convert(dense_array array, int32_t *type, GError **error)
{
    int64_t count = array.rows * array.columns;
    *type = exact_type(array.type);
    void *values = allocate(count, value_size(*type), error);
    if (values && *type == CORREGEN_FLOAT32)
        elements_to_floats(array.type, array.elements, (size_t)count, values);
    for (int64_t i = 0; values && *type != CORREGEN_FLOAT32 && i < count; i++)
        set_value(*type, values, i, element_at(array.type, array.elements, (size_t)i));
    return values;
}

bool table_set_dense(table *self, dense_array array, void *memory, GError **error)
{
    g_autofree void *owned = memory;
    if (!check_shape(array.rows, array.columns, error))
        return false;
    corregen_matrix *matrix = &self->matrix;
    matrix->type = exact_type(array.type);
    matrix->rows = array.rows;
    matrix->columns = array.columns;
    matrix->row_stride = array.column_major ? 1 : array.columns;
    matrix->column_stride = array.column_major ? array.rows : 1;

    size_t size = value_size(matrix->type);
    if (array.type.kind != 'f' || array.type.size != size || array.type.swapped ||
        (uintptr_t)array.elements % size != 0) {
        matrix->values = table_adopt(self, dense_array_convert(array, &matrix->type, error));
        return matrix->values != NULL;
    }
    matrix->values = array.elements;
    table_adopt(self, g_steal_pointer(&owned));
    return true;
}
