/* The files that a repair writes: which rows each gets, and under which names. */
#ifndef REPAIR_OUTPUTS_H
#define REPAIR_OUTPUTS_H

#include "repair/mended.h"
#include "repair/plan.h"

/* Starts from zeros. */
typedef struct repair_outputs {
    mended files[CORREGEN_MAX_VIEWS + 1]; /* the views, and then perhaps the table of samples */
    int32_t count;
    int64_t dropped;
    GPtrArray *names; /* of all, and then of the record; ends in NULL */
} repair_outputs;

/* How the table of samples moves. */
typedef struct following {
    int32_t view;         /* -1 if it stays with the samples */
    char *const *columns; /* NULL for all, or the names of those that move */
} following;

bool repair_outputs_init(repair_outputs *self, const repair_plan *plan, bool drops,
                         following followed, GError **error);
bool repair_outputs_write(const repair_outputs *self, output_folder *folder, GError **error);

/* Whether only the order of its rows can be written. */
bool mended_is_order(const mended *file);

void repair_outputs_clear(repair_outputs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(repair_outputs, repair_outputs_clear)

#endif
