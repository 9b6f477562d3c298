/* libcorregen in GLib's terms: statuses as GErrors, handles as g_autoptr types, and warnings as
 * lines. */
#ifndef SUPPORT_LIBRARY_H
#define SUPPORT_LIBRARY_H

#include "support/error.h"

#include <corregen.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_data, corregen_data_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_settings, corregen_settings_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_trainer, corregen_trainer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_audit, corregen_audit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_model, corregen_model_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_join, corregen_join_free)

static inline bool library_ok(corregen_status status, GError **error)
{
    if (status == CORREGEN_OK)
        return true;
    if (status == CORREGEN_STOPPED)
        return FAIL(error, "interrupted");
    if (status == CORREGEN_ERROR_SETTING)
        return FAIL_USAGE(error, "%s", corregen_last_error());
    return FAIL(error, "%s", corregen_last_error());
}

/* For a call that loads `path`. The library names the file only if it cannot be read. */
static inline bool library_loaded(corregen_status status, const char *path, GError **error)
{
    if (library_ok(status, error))
        return true;
    if (status != CORREGEN_ERROR_IO)
        g_prefix_error(error, "%s: ", path);
    return false;
}

static inline corregen_model *model_load(const char *path, GError **error)
{
    corregen_model *model = NULL;
    library_loaded(corregen_model_load_file(path, NULL, NULL, &model), path, error);
    return model;
}

static inline corregen_model_info model_info(const corregen_model *model)
{
    corregen_model_info info = CORREGEN_INIT(info);
    corregen_model_describe(model, &info);
    return info;
}

/* The setting at `index`, from 0 to corregen_setting_count() - 1. */
static inline corregen_setting setting_at(int32_t index)
{
    corregen_setting setting = CORREGEN_INIT(setting);
    corregen_setting_describe(index, &setting);
    return setting;
}

/* Of a numeric setting that exists. */
static inline double setting_number(const corregen_settings *settings, const char *key)
{
    double value = 0;
    corregen_settings_get_number(settings, key, &value);
    return value;
}

static inline corregen_status keep_warning(void *lines, const corregen_warning *warning)
{
    g_ptr_array_add(lines, one_line(warning->text));
    return CORREGEN_OK;
}

/* A listener that adds each warning to an array, which frees its lines. */
#define WARNINGS_INTO(lines)                                                                       \
    (&(corregen_listener){sizeof(corregen_listener), (lines), keep_warning})

#endif
