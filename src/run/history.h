/* What the report shows of training: the loss, and Q early, midway and late. */
#ifndef RUN_HISTORY_H
#define RUN_HISTORY_H

#include <corregen.h>
#include <glib.h>

enum {
    SNAPSHOT_COUNT = 3,
    SNAPSHOT_ROWS = 256
};

/* The corner of one batch's Q from view 0 to view 1. */
typedef struct snapshot {
    int64_t epoch; /* from 1 */
    int64_t rows;
    int64_t columns;
    int64_t query_rows[SNAPSHOT_ROWS];
    int64_t key_rows[SNAPSHOT_ROWS];
    float q[SNAPSHOT_ROWS][SNAPSHOT_ROWS];
} snapshot;

typedef struct epoch_loss {
    int64_t epoch; /* from 1 */
    double loss;
} epoch_loss;

typedef struct history {
    GArray *losses; /* of epoch_loss; a bounded selection if the epochs are many */
    int snapshot_count;
    snapshot snapshots[SNAPSHOT_COUNT];
    int64_t next_snapshot_epoch;
} history;

history *history_new(void);
void history_free(history *past);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(history, history_free)

/* Call it from the progress callback. */
void history_record(history *past, corregen_trainer *trainer, const corregen_progress *progress);

#endif
