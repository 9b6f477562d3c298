/* Decides which rows of the tables are the same sample: by id where there are ids, else by place.
 */
#ifndef INPUT_JOIN_JOIN_H
#define INPUT_JOIN_JOIN_H

#include "input/table/table.h"

typedef struct join {
    table **tables; /* the views in their order, and then perhaps a table of labels */
    int table_count;
    int view_count;
    GPtrArray *warnings;

    /* The results, besides each table's `sources`. */
    int64_t rows;
    const char **ids; /* NULL, or owned by a table */
} join;

bool join_tables(join *self, GError **error);

#endif
