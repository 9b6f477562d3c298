/* libcorregen's statuses as GErrors, and its handles as g_autoptr types. */
#ifndef RUN_LIBRARY_H
#define RUN_LIBRARY_H

#include "support/error.h"

#include <corregen.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_data, corregen_data_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_settings, corregen_settings_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_trainer, corregen_trainer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_audit, corregen_audit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corregen_model, corregen_model_free)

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

#endif
