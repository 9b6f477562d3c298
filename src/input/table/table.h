/* A view, columns about the samples or both, as one file holds them, before the join. */
#ifndef INPUT_TABLE_TABLE_H
#define INPUT_TABLE_TABLE_H

#include "input/table/buffer.h"
#include "input/table/shards.h"

#include <corregen.h>

/* A column that is about the samples, and is no feature. */
typedef struct note {
    const char *name;
    const char **cells; /* for each row of its table */
    int64_t column;     /* its place, in a table of text */
} note;

/* Where the rows lie in a table of text, so that they can be written again as they are. */
typedef struct text_layout {
    char *text; /* as UTF-8; NULL unless it was asked for, and the table is its whole file */
    const char *encoding; /* NULL for UTF-8 */
    char separator;
    int64_t rows;
    int64_t width;
    int64_t id_column; /* or -1 */
    int64_t *lines;    /* where each row starts, from 1 */
} text_layout;

typedef struct table {
    const char *path; /* of its file, which `strings` holds */
    char *name;
    const char *view_name; /* NULL, or what the file calls the view: a modality, say */
    bool is_unread;        /* a view that --views leaves out, which only keeps its number */
    bool is_about_samples; /* that of --samples */
    bool is_optional;      /* a view only if --views names it */
    GString *reading;      /* how it was read, as clauses that each start with ", " */

    corregen_matrix matrix; /* with no columns if the table holds labels alone */
    shard_set *shards; /* NULL, or where its rows are stored; the matrix then may have no values */
    text_layout layout;
    bool is_gzipped;
    GPtrArray *memory; /* what the matrix and the arrays below lie in */
    GStringChunk *strings;

    const char **features; /* NULL, or a name for each column */

    /* Each NULL, or with an entry for each row. */
    const char **ids;
    const char **labels;  /* an entry is NULL where a row has no label */
    const char **batches; /* likewise */
    uint8_t *blank;       /* 1 for a row of separators alone, which the join keeps or drops */

    GArray *notes;

    bool may_start_with_header; /* of labels, where only the row counts can tell */

    bool may_hold_ids; /* among its features, as no option has said otherwise */

    /* For a table of text with a header and ids, whose samples may prove to be its columns. */
    const char *id_heading; /* the header's name for the ids; NULL in any other table */
    GError *id_fault;       /* why the ids cannot name samples, or NULL */

    /* Set by the join. */
    const char **keys; /* NULL, or what it compares of each id */
    int64_t *sources;  /* each sample's row here, or -1; NULL where sample i is row i */
} table;

table *table_new(const char *name);
void table_free(table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

static inline bool table_is_view(const table *self)
{
    return self->matrix.columns > 0 || self->is_unread;
}

static inline bool table_is_streamed(const table *self)
{
    return self->shards && !self->matrix.values;
}

/* Reads a streamed table's rows into its matrix. Does nothing to another. */
bool table_hold_in_memory(table *self, GError **error);

/* As the library takes it. It points into the table. */
corregen_table table_describe(const table *self);

/* NULL if there is none of that name. */
const note *table_find_note(const table *self, const char *name);

/* Zeroed memory that lives as long as the table, or NULL and an error. */
void *table_allocate(table *self, int64_t count, size_t item_size, GError **error);

/* Takes memory from g_malloc, and returns it. */
void *table_adopt(table *self, void *memory);

/* Frees what the table allocated or adopted at this address, if anything. */
void table_release(table *self, const void *memory);

/* A copy of a name that lives as long as the table, with U+FFFD for what is not UTF-8. */
const char *table_keep_name(table *self, const char *name);

bool check_shape(int64_t rows, int64_t columns, GError **error);

#endif
