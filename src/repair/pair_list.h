/* A file with lines about pairs, as the tool or the report wrote it, or as a spreadsheet saved
 * that. */
#ifndef REPAIR_PAIR_LIST_H
#define REPAIR_PAIR_LIST_H

#include "input/dataset.h"
#include "input/formats/text/grid.h"

typedef enum pair_column {
    PAIR_ID,
    PAIR_VIEW,
    PAIR_PARTNER,
    PAIR_FINDING, /* a file may lack this one and the later ones */
    PAIR_AT_FAULT,
    PAIR_GROUP,
    PAIR_COLUMNS
} pair_column;

/* Starts from zeros. Row 0 of its cells is the header. */
typedef struct pair_list {
    grid cells;
    int64_t places[PAIR_COLUMNS];
} pair_list;

bool pair_list_read(pair_list *self, const char *path, GError **error);
void pair_list_clear(pair_list *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pair_list, pair_list_clear)

/* Empty where the file or the line lacks it. */
const char *pair_list_text(const pair_list *self, int64_t row, pair_column column);

/* -1 unless it is a whole number from 0 to `most`. */
int64_t pair_list_number(const pair_list *self, int64_t row, pair_column column, int64_t most);

/* Finds samples by their ids, with or without the ' that guards them. Starts from zeros. */
typedef struct id_index {
    const dataset *data;
    GHashTable *rows;
} id_index;

bool id_index_init(id_index *self, const dataset *data, GError **error);
void id_index_clear(id_index *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(id_index, id_index_clear)

/* The sample's row, or -1. */
int64_t id_index_find(const id_index *self, const char *text);

#endif
