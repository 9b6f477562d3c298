#include "input/formats/cell_ranger/views.h"

#include "input/table/rearrange.h"

#include <inttypes.h>

static const char *type_at(char *const *types, int64_t feature)
{
    return types && *types[feature] ? types[feature] : "Gene Expression";
}

static bool copy_ids(table *view, const table *counts, GError **error)
{
    g_string_append(view->reading, ", barcodes as ids");
    view->ids = table_allocate(view, counts->matrix.rows, sizeof *view->ids, error);
    for (int64_t row = 0; view->ids && row < counts->matrix.rows; row++)
        view->ids[row] = table_keep_name(view, counts->ids[row]);
    return view->ids != NULL;
}

static bool add_view(reader *input, const table *counts, char *const *types, const char *type,
                     GError **error)
{
    g_autofree int64_t *places = allocate(counts->matrix.columns, sizeof *places, error);
    if (!places)
        return false;
    int64_t count = 0;
    for (int64_t i = 0; i < counts->matrix.columns; i++)
        if (g_str_equal(type_at(types, i), type))
            places[count++] = i;
    table *view = reader_add_table(input, type, "Cell Ranger");
    view->view_name = table_keep_name(view, type);
    view->is_optional =
        g_str_equal(type, "Multiplexing Capture") || g_str_equal(type, "CRISPR Guide Capture");
    return table_pick_columns(view, counts, places, count, error) &&
           (reader_skips_ids(input) || copy_ids(view, counts, error));
}

bool cell_ranger_add_views(reader *input, const table *counts, char *const *types, GError **error)
{
    if (input->wants_labels)
        return FAIL(error, "Cell Ranger's counts hold no labels");
    if (types && g_strv_length((char **)types) != counts->matrix.columns)
        return FAIL(error, "there are %u feature types for %" PRId64 " features",
                    g_strv_length((char **)types), counts->matrix.columns);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t i = 0; i < counts->matrix.columns; i++) {
        const char *type = type_at(types, i);
        if (!g_hash_table_add(seen, (void *)type))
            continue;
        if (g_hash_table_size(seen) > CORREGEN_MAX_VIEWS)
            return FAIL(error, "it has more feature types than the limit of %d",
                        CORREGEN_MAX_VIEWS);
        if (!add_view(input, counts, types, type, error))
            return false;
    }
    return true;
}
