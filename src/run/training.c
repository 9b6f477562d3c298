#include "run/training.h"

#include "cli/interrupt.h"

static corregen_status watch(void *user, corregen_trainer *trainer,
                             const corregen_progress *progress)
{
    training *watcher = user;
    if (interrupt_requested())
        return CORREGEN_STOPPED;
    progress_bar_update(&watcher->bar, progress);
    if (watcher->past)
        history_record(watcher->past, trainer, progress);
    if (watcher->saver)
        checkpoint_update(watcher->saver, trainer, progress);
    return CORREGEN_OK;
}

corregen_callbacks training_callbacks(training *watcher)
{
    return (corregen_callbacks){
        .size = sizeof(corregen_callbacks), .user = watcher, .progress = watch};
}

corregen_trainer *training_create(training *watcher, const request *asked,
                                  const corregen_data *data, GError **error)
{
    console_status(watcher->bar.out, request_is_auto(asked) ? "choosing settings" : "preparing");
    g_autoptr(corregen_settings) settings = NULL;
    corregen_status status = corregen_settings_copy(asked->settings, NULL, &settings);
    if (status == CORREGEN_OK && request_is_auto(asked))
        status = corregen_settings_auto(settings, data);

    corregen_trainer *trainer = NULL;
    corregen_callbacks callbacks = training_callbacks(watcher);
    if (status == CORREGEN_OK)
        status = corregen_trainer_create(settings, data, &callbacks, NULL, &trainer);
    return library_ok(status, error) ? trainer : NULL;
}
