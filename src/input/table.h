/* A view, a list of labels or both, as one file holds them, before the join. */
#ifndef INPUT_TABLE_H
#define INPUT_TABLE_H

#include "input/buffer.h"
#include "input/elements.h"

#include <corregen.h>

typedef struct table {
    const char *path; /* of its file, borrowed while loading */
    char *name;
    GString *reading; /* how it was read, as clauses that each start with ", " */

    corregen_matrix matrix; /* with no columns if the table holds labels alone */
    GPtrArray *memory;      /* what the matrix and the arrays below lie in */
    GStringChunk *strings;

    /* Each NULL, or with an entry for each row. */
    const char **ids;
    const char **labels; /* an entry is NULL where a row has no label */
    uint8_t *blank;      /* 1 for a row of separators alone, which the join keeps or drops */

    bool may_start_with_header; /* of labels, where only the row counts can tell */

    /* Set by the join: each sample's row here, or -1. NULL where sample i is row i. */
    int64_t *sources;
} table;

table *table_new(const char *name);
void table_free(table *self);

/* Zeroed memory that lives as long as the table, or NULL and an error. */
void *table_allocate(table *self, int64_t count, size_t item_size, GError **error);

bool check_shape(int64_t rows, int64_t columns, GError **error);

typedef struct dense_array {
    element_type type;
    const void *elements;
    int64_t rows;
    int64_t columns;
    bool column_major;
} dense_array;

dense_array dense_array_transposed(dense_array array);

/* Takes `memory`, in which the elements lie, even on failure. Floats are used in place. */
bool table_set_dense(table *self, dense_array array, void *memory, GError **error);

/* Starts a labels array for `rows` rows, none of which has a label yet. */
bool table_start_labels(table *self, int64_t rows, GError **error);
bool table_set_label(table *self, int64_t row, const char *text, GError **error);
void table_set_numeric_label(table *self, int64_t row, double value);

/* Turns a table of one row or one column of numbers into labels alone. */
bool table_convert_to_labels(table *self, GError **error);

/* Marks the rows that are all NaN as absent, and refuses any other cell that is not finite. */
bool table_find_absent_rows(table *self, GError **error);

/* Rearranges the matrix, whose absent rows are marked, into `rows` rows as `sources` says. */
bool table_gather(table *self, int64_t rows, GError **error);

static inline int64_t table_source(const table *self, int64_t sample)
{
    return self->sources ? self->sources[sample] : sample;
}

#endif
