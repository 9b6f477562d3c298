/* --checkpoint, --resume, and saving a fit that is interrupted. */
#ifndef RUN_CHECKPOINT_H
#define RUN_CHECKPOINT_H

#include "run/job.h"

typedef struct checkpoint {
    job *work;
    char *path;
    bool regular; /* saved as training goes, and not only on an interrupt */
    double interval;
    gint64 saved_at;
} checkpoint;

/* `saver` starts from zeros. */
bool checkpoint_init(checkpoint *saver, job *work, GError **error);
void checkpoint_clear(checkpoint *saver);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(checkpoint, checkpoint_clear)

/* Refuses a --checkpoint that cannot be written, or that would replace something of value. */
bool checkpoint_check_path(const checkpoint *saver, GError **error);

/* Loads --resume. Refuses other data, and options that contradict the saved settings. */
corregen_trainer *checkpoint_resume(const checkpoint *saver, const corregen_callbacks *callbacks,
                                    GError **error);

/* Saves if the interval has passed or training is over. A failure is only a warning: stopping would
 * lose more. */
void checkpoint_update(checkpoint *saver, const corregen_trainer *trainer,
                       const corregen_progress *progress);

/* Saves, and replaces `*error` by one that says how to go on. */
void checkpoint_rescue(const checkpoint *saver, const corregen_trainer *trainer, GError **error);

#endif
