#include "run/provenance.h"

#include <inttypes.h>

static bool names_a_file(const GOptionEntry *entry)
{
    return g_strcmp0(entry->arg_description, "FILE") == 0;
}

static json_t *options_json(const input_options *given)
{
    input_options options = *given;
    g_autofree GOptionEntry *entries = input_options_entries(&options);
    json_t *object = json_object();
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (entry->arg == G_OPTION_ARG_NONE ? *(gboolean *)entry->arg_data
                                            : *(char **)entry->arg_data && !names_a_file(entry))
            json_object_set_new(object, entry->long_name,
                                entry->arg == G_OPTION_ARG_NONE
                                    ? json_true()
                                    : text_json(*(char **)entry->arg_data));
    /* A column that is named by its place in such a file is no view's. */
    if (given->labels && g_ascii_isdigit(given->label_column ? *given->label_column : 0))
        json_object_del(object, "label-column");
    if (given->batch && g_ascii_isdigit(given->batch_column ? *given->batch_column : 0))
        json_object_del(object, "batch-column");
    return object;
}

void provenance_recall_options(const json_t *summary, input_options *options)
{
    g_autofree GOptionEntry *entries = input_options_entries(options);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        const json_t *value =
            json_object_get(json_object_get(summary, "input_options"), entry->long_name);
        if (entry->arg == G_OPTION_ARG_NONE)
            *(gboolean *)entry->arg_data |= json_is_true(value);
        else if (!*(char **)entry->arg_data && !names_a_file(entry))
            *(char **)entry->arg_data = g_strdup(json_string_value(value));
    }
}

/* `opened` is NULL, or the library's handle on the input. Returns false if the input cannot be
 * read. */
static bool add_fingerprints(json_t *list, dataset *input, const corregen_data *opened,
                             GError **error)
{
    g_autoptr(corregen_data) own = opened || !input ? NULL : dataset_open(input, error);
    for (int32_t v = 0; input && (opened || own) && v < input->view_count; v++)
        json_array_append_new(
            list, json_sprintf("%016" PRIx64, corregen_data_fingerprint(opened ? opened : own, v)));
    return !input || opened || own;
}

void provenance_record(json_t *summary, const job *work)
{
    json_t *fingerprints = json_array();
    add_fingerprints(fingerprints, work->input, work->data, NULL);
    add_fingerprints(fingerprints, work->second_pile, NULL, NULL);
    json_object_set_new(summary, "fingerprints", fingerprints);
    json_object_set_new(summary, "input_options", options_json(&work->args->input));
}

bool provenance_check(const json_t *summary, dataset *input, dataset *second_pile, GError **error)
{
    const json_t *recorded = json_object_get(summary, "fingerprints");
    json_auto_t *found = json_array();
    if (!recorded)
        return FAIL(error, "these results do not record their input, as they are from before "
                           "version 1.1; run the audit again");
    if (!add_fingerprints(found, input, NULL, error) ||
        !add_fingerprints(found, second_pile, NULL, error))
        return false;
    if (json_array_size(found) != json_array_size(recorded))
        return FAIL(error, "%zu views were audited, but %zu are given", json_array_size(recorded),
                    json_array_size(found));
    for (size_t v = 0; v < json_array_size(found); v++) {
        const char *audited = json_string_value(
            json_object_get(json_array_get(json_object_get(summary, "views"), v), "name"));
        if (!json_equal(json_array_get(found, v), json_array_get(recorded, v)))
            return FAIL(error,
                        "%s is not what was audited as view %zu, %s: its values or its rows' order "
                        "differ; give the same files in the same order",
                        second_pile && v == 1 ? second_pile->views[0].name : input->views[v].name,
                        v, audited ? audited : "");
    }
    return true;
}
