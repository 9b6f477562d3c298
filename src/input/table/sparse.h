/* CSR matrices from the sparse forms that files hold. */
#ifndef INPUT_TABLE_SPARSE_H
#define INPUT_TABLE_SPARSE_H

#include "input/table/table.h"

/* Compressed lines, which are rows or columns. It owns its arrays. */
typedef struct sparse_array {
    int64_t rows;
    int64_t columns;
    bool column_major;
    int64_t *starts; /* line i is entries starts[i] to starts[i + 1] - 1, in any order */
    int64_t start_count;
    int32_t *indices; /* each entry's place in its line */
    void *values;
    int32_t type;  /* of the values, a corregen_type */
    int64_t count; /* of the indices, and of the values */
} sparse_array;

/* Allocates zeroed arrays for the shape, the type and the count that are set. */
bool sparse_array_allocate(sparse_array *self, GError **error);
void sparse_array_transpose(sparse_array *self);
void sparse_array_clear(sparse_array *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sparse_array, sparse_array_clear)

/* Checks an array that a file claims, and moves it into the table. Repeated entries are added. */
bool table_set_sparse(table *self, sparse_array *array, GError **error);

/* The same for an array by rows that is known to be sound. */
bool table_take_sparse(table *self, sparse_array *array, GError **error);

/* Stores a wide view that is mostly zeros by its entries, which spares every later pass the search
 * for them. It stays dense if there is no room for both. */
void table_drop_zeros(table *self);

typedef struct sparse_entry {
    int32_t row;
    int32_t column;
    double value;
} sparse_entry;

/* The entries may come in any order, but must lie inside the shape. */
bool table_set_entries(table *self, int64_t rows, int64_t columns, const sparse_entry *entries,
                       int64_t count, GError **error);

#endif
