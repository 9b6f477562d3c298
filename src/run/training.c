#include "run/training.h"

static corregen_status record(void *user, corregen_trainer *trainer,
                              const corregen_progress *progress)
{
    training *records = user;
    progress_bar_follow_training(&records->work->bar, progress);
    if (records->past)
        history_record(records->past, trainer, progress);
    if (records->saver)
        checkpoint_update(records->saver, trainer, progress);
    return CORREGEN_OK;
}

corregen_trainer *training_start(training *records, const corregen_data *data, GError **error)
{
    const job *work = records->work;
    corregen_callbacks callbacks = {.size = sizeof callbacks, .user = records, .progress = record};
    if (work->args->resume)
        return checkpoint_resume(records->saver, &callbacks, error);
    corregen_trainer *trainer = NULL;
    corregen_status status =
        corregen_trainer_create_auto(work->asked.settings, data, &callbacks, NULL, &trainer);
    return library_ok(status, error) ? trainer : NULL;
}
