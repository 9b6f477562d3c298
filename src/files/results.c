#include "files/results.h"

#include <jansson.h>
#include <sys/stat.h>

#define AUDIT_FILES   PAIRS_FILE, REPORT_FILE, SUMMARY_FILE, NULL
#define PREDICT_FILES EMBEDDING_FILE, CLUSTERS_FILE, AUDIT_FILES

typedef struct writer {
    const char *command;
    const char *record;
    const char *const *files;
} writer;

static const writer WRITERS[] = {
    {"audit", SUMMARY_FILE, (const char *const[]){AUDIT_FILES}},
    {"match", SUMMARY_FILE, (const char *const[]){EMBEDDING_FILE, AUDIT_FILES}},
    {"predict", SUMMARY_FILE, (const char *const[]){PREDICT_FILES}},
    {"fit", SUMMARY_FILE,
     (const char *const[]){MODEL_FILE, MARKERS_FILE, LEVELS_FILE, PREDICT_FILES}},
    {"evaluate", EVALUATION_FILE,
     (const char *const[]){EVALUATION_TABLE_FILE, EVALUATION_FILE, NULL}},
};

static const writer *find_writer(const char *command)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WRITERS); i++)
        if (g_strcmp0(WRITERS[i].command, command) == 0)
            return &WRITERS[i];
    return NULL;
}

const char *const *result_files(const char *command)
{
    return find_writer(command)->files;
}

/* Replacing an empty file loses nothing. */
static bool has_contents(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

/* The command that left its record there, or NULL. */
static const writer *find_earlier(const char *folder, const char *record)
{
    g_autofree char *path = g_build_filename(folder, record, NULL);
    json_auto_t *contents = json_load_file(path, 0, NULL);
    return json_object_get(contents, "command_line")
               ? find_writer(json_string_value(json_object_get(contents, "command")))
               : NULL;
}

bool results_check_folder(const char *folder, const char *command, GError **error)
{
    const writer *own = find_writer(command);
    const writer *earlier = find_earlier(folder, own->record);
    for (const char *const *name = own->files; *name; name++)
        if (has_contents(folder, *name) && !(earlier && g_strv_contains(earlier->files, *name)))
            return FAIL(
                error, "%s holds a %s that no recorded run wrote; move it, or choose another --out",
                folder, *name);
    for (const char *const *name = earlier ? earlier->files : NULL; name && *name; name++)
        if (has_contents(folder, *name) && !g_strv_contains(own->files, *name))
            return FAIL(
                error,
                "%s holds the results of %s, whose %s would stay beside those of %s; choose "
                "another --out",
                folder, earlier->command, *name, command);
    return true;
}

bool results_check_repair(const char *folder, const char *const *names, GError **error)
{
    g_autofree char *path = g_build_filename(folder, REPAIR_FILE, NULL);
    json_auto_t *record = json_load_file(path, 0, NULL);
    const json_t *files = json_object_get(record, "files");
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    if (files)
        g_hash_table_add(written, (void *)REPAIR_FILE);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *own = json_object_get(json_array_get(files, i), "written");
        for (size_t k = 0; json_is_string(json_array_get(own, k)); k++)
            g_hash_table_add(written, (void *)json_string_value(json_array_get(own, k)));
    }
    for (; *names; names++)
        if (has_contents(folder, *names) && !g_hash_table_contains(written, *names))
            return FAIL(error,
                        "%s holds a %s that no repair wrote; move it, or choose another --out",
                        folder, *names);
    return true;
}
