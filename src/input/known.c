#include "input/known.h"

#include "input/formats.h"

/* Maps each id to its row. */
static GHashTable *index_ids(const dataset *pile)
{
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int64_t row = 0; row < pile->rows; row++) {
        dataset_id_buffer number;
        g_hash_table_insert(rows, g_strdup(dataset_id(pile, row, &number)),
                            g_memdup2(&row, sizeof row));
    }
    return rows;
}

static bool look_up(const table *pairs, dataset *const piles[2], GArray *rows, GError **error)
{
    if (pairs->id_fault)
        return FAIL(error, "%s", pairs->id_fault->message);
    if (!pairs->ids || !pairs->labels)
        return FAIL(error, "it needs two columns of ids");
    g_autoptr(GHashTable) first = index_ids(piles[0]);
    g_autoptr(GHashTable) second = index_ids(piles[1]);
    for (int64_t line = 0; line < pairs->matrix.rows; line++) {
        const char *ids[2] = {pairs->ids[line], pairs->labels[line] ? pairs->labels[line] : ""};
        const int64_t *found[2] = {g_hash_table_lookup(first, ids[0]),
                                   g_hash_table_lookup(second, ids[1])};
        if (line == 0 && !found[0] && !found[1] && pairs->matrix.rows > 1)
            continue; /* a header */
        for (int side = 0; side < 2; side++) {
            if (!found[side])
                return FAIL(error, "%s has no sample \"%.40s\"", piles[side]->views[0].name,
                            ids[side]);
            g_array_append_vals(rows, found[side], 1);
        }
    }
    return true;
}

/* The file is read as a list of labels, whose ids are the first pile's. */
GArray *known_pairs_load(const char *path, const input_options *options, dataset *const piles[2],
                         GError **error)
{
    const input_options plain = {.encoding = options->encoding, .label_column = (char *)"1"};
    g_auto(reader) input;
    reader_init(&input, &plain);
    input.wants_labels = true;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(int64_t));
    if (!read_any_format(&input, path, error) ||
        (!look_up(input.tables->pdata[0], piles, rows, error) && !FAIL_WITHIN(error, path)))
        return NULL;
    return g_steal_pointer(&rows);
}
