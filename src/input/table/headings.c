#include "input/table/headings.h"

#include <inttypes.h>

static const char **copy_names(table *self, char *const *names, int64_t count, const char *what,
                               GError **error)
{
    guint listed = g_strv_length((char **)names);
    if (listed != count) {
        error_set(error, TOOL_ERROR_FAILED, "it names %u %s, but the matrix has %" PRId64, listed,
                  what, count);
        return NULL;
    }
    const char **copies = table_allocate(self, count, sizeof *copies, error);
    for (int64_t i = 0; copies && i < count; i++)
        copies[i] = table_keep_name(self, names[i]);
    return copies;
}

bool table_set_ids(table *self, char *const *ids, GError **error)
{
    for (char *const *id = ids; *id; id++)
        if (!g_utf8_validate(*id, -1, NULL))
            return FAIL(error, "the id \"%.40s\" is not UTF-8", *id);
    self->ids = copy_names(self, ids, self->matrix.rows, "samples", error);
    return self->ids && table_check_ids(self, error);
}

bool table_set_features(table *self, char *const *names, GError **error)
{
    self->features = copy_names(self, names, self->matrix.columns, "features", error);
    return self->features != NULL;
}

bool table_check_ids(const table *self, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t row = 0; row < self->matrix.rows; row++) {
        const char *id = self->ids[row];
        if (!*id)
            return FAIL(error, "sample %" PRId64 " (from 0) has an empty id", row);
        if (!g_hash_table_add(seen, (void *)id))
            return FAIL(error, "\"%.40s\" is a duplicate id; give each sample its own", id);
    }
    return true;
}
