/* Dense matrices from the arrays of binary files. */
#ifndef INPUT_TABLE_DENSE_H
#define INPUT_TABLE_DENSE_H

#include "input/table/elements.h"
#include "input/table/table.h"

typedef struct dense_array {
    element_type type;
    const void *elements;
    int64_t rows;
    int64_t columns;
    bool column_major;
} dense_array;

dense_array dense_array_transposed(dense_array array);

/* A copy of the elements in their order, as `*type`, which is float32 where that is exact. Free
 * with g_free. */
void *dense_array_convert(dense_array array, int32_t *type, GError **error);

/* Takes `memory`, in which the elements lie, even on failure. Floats are used in place. */
bool table_set_dense(table *self, dense_array array, void *memory, GError **error);

#endif
