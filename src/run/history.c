#include "run/history.h"

enum {
    MOST_LOSSES = 1000
};

history *history_new(void)
{
    history *past = g_new0(history, 1);
    past->losses = g_array_new(FALSE, FALSE, sizeof(epoch_loss));
    return past;
}

void history_free(history *past)
{
    g_array_unref(past->losses);
    g_free(past);
}

static void record_loss(history *past, const corregen_progress *progress)
{
    int64_t stride = 1 + (progress->epochs - 1) / MOST_LOSSES;
    epoch_loss point = {progress->epoch, progress->epoch_loss};
    if ((progress->epochs - progress->epoch) % stride == 0)
        g_array_append_val(past->losses, point);
}

/* A batch is in random order, so its first rows are a fair sample of it. */
static void copy_corner(snapshot *picture, const corregen_posterior *posterior)
{
    picture->rows = MIN(posterior->rows, SNAPSHOT_ROWS);
    picture->columns = MIN(posterior->columns, SNAPSHOT_ROWS);
    memcpy(picture->query_rows, posterior->query_rows, (size_t)picture->rows * sizeof(int64_t));
    memcpy(picture->key_rows, posterior->key_rows, (size_t)picture->columns * sizeof(int64_t));
    for (int64_t i = 0; i < picture->rows; i++)
        memcpy(picture->q[i], posterior->q + i * posterior->columns,
               (size_t)picture->columns * sizeof(float));
}

/* The first snapshot is of the first E-step, and the others divide the epochs from there evenly.
 * Each is of an epoch's first batch, as its last may be short. */
static void record_posterior(history *past, corregen_trainer *trainer,
                             const corregen_progress *progress)
{
    int64_t epoch = progress->epoch + 1;
    corregen_posterior posterior = CORREGEN_INIT(posterior);
    if (progress->warming_up || past->snapshot_count == SNAPSHOT_COUNT ||
        epoch < past->next_snapshot_epoch ||
        corregen_trainer_posterior(trainer, 0, 1, &posterior) != CORREGEN_OK ||
        posterior.rows == 0 || posterior.columns == 0)
        return;
    snapshot *picture = &past->snapshots[past->snapshot_count++];
    picture->epoch = epoch;
    copy_corner(picture, &posterior);
    int64_t wanted = MAX(SNAPSHOT_COUNT - past->snapshot_count, 1);
    past->next_snapshot_epoch = epoch + MAX((progress->epochs - epoch) / wanted, 1);
}

void history_record(history *past, corregen_trainer *trainer, const corregen_progress *progress)
{
    if (progress->epoch_ended)
        record_loss(past, progress);
    else
        record_posterior(past, trainer, progress);
}
