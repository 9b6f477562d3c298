/* CSR matrices from entries in any order. */
#ifndef INPUT_SPARSE_H
#define INPUT_SPARSE_H

#include "input/table.h"

typedef struct sparse_entry {
    int32_t row;
    int32_t column;
    double value;
} sparse_entry;

/* The entries must lie inside the shape. They are sorted in place, and repeated ones are added. */
bool table_set_sparse(table *self, int64_t rows, int64_t columns, sparse_entry *entries,
                      int64_t count, GError **error);

#endif
