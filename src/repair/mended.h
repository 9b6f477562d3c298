/* One input, and what becomes of its rows. Each kind of file has a writer of its own. */
#ifndef REPAIR_MENDED_H
#define REPAIR_MENDED_H

#include "files/folder.h"
#include "input/dataset.h"
#include "input/table/table.h"

/* A line of the file that is written. */
typedef struct mended_row {
    int64_t sample;
    int64_t own;    /* the sample's row in the input, or -1 */
    int64_t source; /* the row whose contents it gets, or -1 for a gap */
} mended_row;

typedef struct mended {
    const dataset *samples; /* for their ids */
    const table *input;
    GArray *rows;     /* of mended_row */
    bool *moving;     /* NULL for all, or which columns of a table of text move */
    GPtrArray *names; /* of its files in the folder */
    int64_t moved;
    int64_t emptied; /* samples that lose their row and get none */
} mended;

static inline mended_row mended_row_at(const mended *self, guint line)
{
    return g_array_index(self->rows, mended_row, line);
}

/* text.c: the table has a layout. */
bool write_mended_text(const mended *self, output_folder *folder, GError **error);

/* arrays.c: the table has shards, and a name for each. */
bool can_write_shards(const table *input);
bool check_gaps_in_shards(const mended *self, GError **error);
bool write_mended_shards(const mended *self, output_folder *folder, GError **error);

/* order.c: for any other table. */
bool write_order(const mended *self, output_folder *folder, GError **error);

#endif
