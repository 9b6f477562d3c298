#include "run/checkpoint.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define DEFAULT_FILE     "checkpoint.corregen"
#define DEFAULT_INTERVAL 60

bool checkpoint_init(checkpoint *saver, job *work, GError **error)
{
    const arguments *args = work->args;
    const char *named = args->checkpoint ? args->checkpoint : args->resume;
    *saver = (checkpoint){
        .work = work,
        .path = named ? g_strdup(named) : g_build_filename(args->out, DEFAULT_FILE, NULL),
        .regular = named || args->checkpoint_every,
        .interval = DEFAULT_INTERVAL,
        .saved_at = g_get_monotonic_time(),
    };
    if (!*saver->path)
        return FAIL_USAGE(error, "the checkpoint's file name is empty");
    if (args->checkpoint_every &&
        !argument_number(args->checkpoint_every, 0, G_MAXDOUBLE, &saver->interval))
        return FAIL_USAGE(error, "--checkpoint-every takes a number of seconds, not '%s'",
                          args->checkpoint_every);
    return true;
}

void checkpoint_clear(checkpoint *saver)
{
    g_free(saver->path);
}

static corregen_status load(const job *work, const char *path, const corregen_callbacks *callbacks,
                            corregen_trainer **trainer)
{
    return corregen_trainer_load_file(path, work->asked.settings, work->data, callbacks, NULL,
                                      trainer);
}

static corregen_progress progress_of(const corregen_trainer *trainer)
{
    corregen_progress progress = CORREGEN_INIT(progress);
    corregen_trainer_progress(trainer, &progress);
    return progress;
}

static bool check_replaceable(const checkpoint *saver, GError **error)
{
    if (!g_file_test(saver->path, G_FILE_TEST_IS_REGULAR))
        return FAIL(error, "cannot replace %s: it is not a regular file", saver->path);
    g_autoptr(corregen_trainer) earlier = NULL;
    if (load(saver->work, saver->path, NULL, &earlier) != CORREGEN_OK)
        return FAIL(error, "%s exists and is no checkpoint of this data; remove it or name another",
                    saver->path);
    corregen_progress progress = progress_of(earlier);
    if (progress.epoch < progress.epochs)
        return FAIL(error, "%s holds an unfinished run; go on with --resume %s, or remove it",
                    saver->path, saver->path);
    return true;
}

bool checkpoint_check_path(const checkpoint *saver, GError **error)
{
    if (!saver->regular)
        return true;
    g_autofree char *folder = g_path_get_dirname(saver->path);
    if (access(folder, W_OK | X_OK) != 0)
        return FAIL(error, "cannot write %s: %s", saver->path, g_strerror(errno));
    return g_strcmp0(saver->path, saver->work->args->resume) == 0 ||
           !g_file_test(saver->path, G_FILE_TEST_EXISTS) || check_replaceable(saver, error);
}

static bool check_same_setting(const job *work, const corregen_settings *saved, const char *key,
                               GError **error)
{
    char wanted[CORREGEN_SETTING_CAPACITY] = "";
    char stored[CORREGEN_SETTING_CAPACITY] = "";
    corregen_settings_get(work->asked.settings, key, wanted, sizeof wanted);
    corregen_settings_get(saved, key, stored, sizeof stored);
    bool left_to_the_data = g_str_equal(key, "clusters") && g_str_equal(wanted, "0");
    if (left_to_the_data || g_str_equal(wanted, stored))
        return true;
    return FAIL(error, "%s was trained with %s=%s, and cannot go on with %s=%s", work->args->resume,
                key, stored, key, wanted);
}

static bool check_same_settings(const job *work, const corregen_settings *saved, GError **error)
{
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        const char *key = setting_at(i).key;
        if (!request_leaves_to_auto(&work->asked, key) && !setting_is_about_the_machine(key) &&
            !check_same_setting(work, saved, key, error))
            return false;
    }
    return true;
}

corregen_trainer *checkpoint_resume(const checkpoint *saver, const corregen_callbacks *callbacks,
                                    GError **error)
{
    const job *work = saver->work;
    g_autoptr(corregen_trainer) trainer = NULL;
    const char *path = work->args->resume;
    if (!library_loaded(load(work, path, callbacks, &trainer), path, error) ||
        !check_same_settings(work, corregen_trainer_settings(trainer), error))
        return NULL;
    return g_steal_pointer(&trainer);
}

void checkpoint_update(checkpoint *saver, const corregen_trainer *trainer,
                       const corregen_progress *progress)
{
    bool due =
        progress->epoch == progress->epochs || seconds_since(saver->saved_at) >= saver->interval;
    if (!saver->regular || !due)
        return;
    if (corregen_trainer_save_file(trainer, saver->path) != CORREGEN_OK)
        console_warn(&saver->work->out, "the checkpoint was not updated: %s",
                     corregen_last_error());
    saver->saved_at = g_get_monotonic_time();
}

void checkpoint_rescue(const checkpoint *saver, const corregen_trainer *trainer, GError **error)
{
    g_clear_error(error);
    corregen_progress progress = progress_of(trainer);
    if (corregen_trainer_save_file(trainer, saver->path) != CORREGEN_OK)
        error_set(error, TOOL_ERROR_FAILED, "interrupted, and could not save a checkpoint: %s",
                  corregen_last_error());
    else
        error_set(error, TOOL_ERROR_FAILED,
                  "interrupted after %" PRId64 " of %" PRId64
                  " epochs; to go on, repeat the command with --resume %s",
                  progress.epoch, progress.epochs, saver->path);
}
