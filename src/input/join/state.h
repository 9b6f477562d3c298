/* A join in progress. */
#ifndef INPUT_JOIN_STATE_H
#define INPUT_JOIN_STATE_H

#include "input/table/table.h"

typedef struct join {
    table **tables; /* the views in their order, and then perhaps a table of labels */
    int table_count;
    int view_count;
    bool loose_ids; /* ids that differ only in spelling are the same */
    GPtrArray *warnings;

    /* The results, besides each table's `sources`. */
    int64_t rows;
    const char **ids; /* NULL, or owned by a table */
} join;

void join_warn(join *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives the table `sources` in which it has no row for any sample yet. */
bool join_start_sources(const join *self, table *part, GError **error);

#endif
