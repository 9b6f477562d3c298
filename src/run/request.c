#include "run/request.h"

#include "cli/suggest.h"

#include <string.h>

bool setting_is_about_the_machine(const char *key)
{
    return g_strv_contains((const char *[]){"threads", "kernels", "blas_threads", NULL}, key);
}

bool setting_is_read_by_audit(const char *key)
{
    static const char *const keys[] = {"seed",       "preprocess",     "missing_value",
                                       "empty_rows", "placeholders",   "shared_space",
                                       "search",     "reference_rows", NULL};
    return setting_is_about_the_machine(key) || g_strv_contains(keys, key);
}

static bool give(request *asked, const char *key, const char *value, GError **error)
{
    if (!value)
        return true;
    g_hash_table_add(asked->given, g_strdup(key));
    return library_ok(corregen_settings_set(asked->settings, key, value), error);
}

static bool give_clusters(request *asked, const char *count, GError **error)
{
    if (g_strcmp0(count, "auto") == 0)
        return give(asked, "clusters", "0", error);
    if (count && !g_ascii_string_to_unsigned(count, 10, 1, CORREGEN_MAX_CLUSTERS, NULL, NULL))
        return FAIL_USAGE(error, "-k takes a number from 1 to %d, or auto, not '%s'",
                          CORREGEN_MAX_CLUSTERS, count);
    return give(asked, "clusters", count, error);
}

static bool give_assignment(request *asked, const char *assignment, GError **error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return FAIL_USAGE(error, "--set takes KEY=VALUE, not '%s'", assignment);
    g_autofree char *key = g_strndup(assignment, (size_t)(equals - assignment));
    g_autofree const char **keys = g_new0(const char *, corregen_setting_count() + 1);
    for (int32_t i = 0; i < corregen_setting_count(); i++)
        keys[i] = setting_at(i).key;
    if (!g_strv_contains(keys, key))
        return fail_unknown(error, "setting", key, keys, "corregen settings");
    return give(asked, key, equals + 1, error);
}

static bool is_auto(const request *asked)
{
    return g_str_equal(asked->preset, "auto");
}

static bool apply_preset(request *asked, GError **error)
{
    static const char *const presets[] = {"auto", "compact", "paper", NULL};
    if (!g_strv_contains(presets, asked->preset))
        return fail_unknown(error, "preset", asked->preset, presets, "corregen fit --help");
    return is_auto(asked) ||
           library_ok(corregen_settings_preset(asked->settings, asked->preset), error);
}

/* After the preset, which decides whether the weights would count. */
static bool give_view_weights(request *asked, const char *weights, GError **error)
{
    char clustering[CORREGEN_SETTING_CAPACITY] = "";
    corregen_settings_get(asked->settings, "clustering", clustering, sizeof clustering);
    if (weights && !request_leaves_to_auto(asked, "clustering") &&
        !g_str_equal(clustering, "graph"))
        return FAIL_USAGE(error, "--view-weights needs the preset auto, or --set clustering=graph");
    return give(asked, "view_weights", weights, error);
}

bool request_init(request *asked, const arguments *args, GError **error)
{
    asked->preset = args->preset ? args->preset : "auto";
    asked->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!library_ok(corregen_settings_create(NULL, &asked->settings), error) ||
        !give_clusters(asked, args->clusters, error) || !give(asked, "seed", args->seed, error) ||
        !give(asked, "threads", args->threads, error))
        return false;
    for (char **assignment = args->assignments; assignment && *assignment; assignment++)
        if (!give_assignment(asked, *assignment, error))
            return false;
    return apply_preset(asked, error) && give_view_weights(asked, args->view_weights, error);
}

void request_clear(request *asked)
{
    corregen_settings_free(asked->settings);
    if (asked->given)
        g_hash_table_unref(asked->given);
}

bool request_gives(const request *asked, const char *key)
{
    return g_hash_table_contains(asked->given, key);
}

bool request_leaves_to_auto(const request *asked, const char *key)
{
    return is_auto(asked) && !request_gives(asked, key);
}

bool request_check_for_audit(const request *asked, GError **error)
{
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        const char *key = setting_at(i).key;
        if (request_gives(asked, key) && !setting_is_read_by_audit(key))
            return FAIL_USAGE(error, "the setting %s plays no part in an audit; it is for fit",
                              key);
    }
    return true;
}
