#include "input/join/by_id.h"

#include "input/join/by_place.h"
#include "input/join/orientation.h"
#include "input/join/spelling.h"
#include "input/table/rearrange.h"

#include <inttypes.h>

/* ---- Row numbers as ids --------------------------------------------------------------------- */

static bool is_number_within(const char *id, int64_t least, int64_t greatest)
{
    return g_ascii_string_to_signed(id, 10, least, greatest, NULL, NULL);
}

/* Whether the ids are just the row numbers from `start`, in any order. */
static bool numbers_rows_from(const table *part, int start)
{
    for (int64_t row = 0; row < part->matrix.rows; row++)
        if (!is_number_within(part->ids[row], start, start + part->matrix.rows - 1))
            return false;
    return true;
}

bool numbers_rows_in_order(const table *part)
{
    int start = g_str_equal(part->ids[0], "1");
    for (int64_t row = 0; row < part->matrix.rows; row++)
        if (!is_number_within(part->ids[row], start + row, start + row))
            return false;
    return true;
}

/* pandas counts rows from 0 and R from 1, and joining the two would shift every pair. */
static bool check_same_counting(const table *anchor, const table *part, GError **error)
{
    for (int start = 0; start <= 1 && anchor->matrix.rows == part->matrix.rows; start++)
        if (numbers_rows_from(anchor, start) && numbers_rows_from(part, !start))
            return FAIL(error,
                        "%s numbers its rows from %d and %s from %d; give them the same ids, or "
                        "leave the numbers out with --drop-columns to pair the rows in order",
                        anchor->name, start, part->name, !start);
    return true;
}

/* ---- Matching ------------------------------------------------------------------------------- */

static bool choose_keys(const join *self, GError **error)
{
    for (int t = 0; t < self->table_count; t++) {
        table *part = self->tables[t];
        part->keys = part->ids && self->loose_ids ? spelling_keys(part, error) : part->ids;
        if (part->ids && !part->keys)
            return false;
    }
    return true;
}

/* Lists the views' ids as first seen. `samples` maps the key of each to its place in the list. */
static bool list_ids(join *self, table *anchor, GHashTable *samples, GError **error)
{
    int64_t most = 0;
    for (int v = 0; v < self->view_count; v++)
        most += self->tables[v]->matrix.rows;
    self->ids = table_allocate(anchor, most, sizeof *self->ids, error);
    if (!self->ids)
        return false;
    for (int v = 0; v < self->view_count; v++) {
        const table *view = self->tables[v];
        for (int64_t row = 0; view->ids && row < view->matrix.rows; row++) {
            if (g_hash_table_contains(samples, view->keys[row]))
                continue;
            self->ids[self->rows] = view->ids[row];
            g_hash_table_insert(samples, (void *)view->keys[row], &self->ids[self->rows++]);
        }
    }
    return check_shape(self->rows, 1, error);
}

static bool match_ids(join *self, table *part, GHashTable *samples, GError **error)
{
    if (!join_start_sources(self, part, error))
        return false;
    int64_t respelled = 0;
    bool in_order = part->matrix.rows == self->rows;
    for (int64_t row = 0; row < part->matrix.rows; row++) {
        const char **sample = g_hash_table_lookup(samples, part->keys[row]);
        if (sample)
            part->sources[sample - self->ids] = row;
        respelled += sample && self->loose_ids && !g_str_equal(*sample, part->ids[row]);
        in_order = in_order && sample == &self->ids[row];
    }
    if (respelled > 0)
        g_string_append_printf(part->reading, ", ids joined under another spelling: %" PRId64,
                               respelled);
    if (in_order)
        part->sources = NULL;
    return true;
}

/* ---- Ids that a table lacks ----------------------------------------------------------------- */

static bool shares_sample(const join *self, const table *part, int64_t sample)
{
    for (int v = 0; v < self->view_count; v++)
        if (self->tables[v] != part && table_source(self->tables[v], sample) >= 0)
            return table_source(part, sample) >= 0;
    return false;
}

/* An example of a sample that the table lacks but has under another spelling, or NULL. */
static char *explain_spelling(const join *self, const table *part)
{
    g_autoptr(GHashTable) own = spelling_index(part->ids, part->matrix.rows);
    for (int64_t sample = 0; sample < self->rows; sample++) {
        g_autofree char *key =
            table_source(part, sample) < 0 ? spelling_key(self->ids[sample]) : NULL;
        const char *twin = key ? g_hash_table_lookup(own, key) : NULL;
        if (!twin)
            continue;
        g_autofree char *difference = spelling_difference(twin, self->ids[sample]);
        return g_strdup_printf("it has \"%.40s\" for \"%.40s\", and those differ only in %s; give "
                               "--loose-ids to join such ids",
                               twin, self->ids[sample], difference);
    }
    return NULL;
}

static bool check_overlap(join *self, const table *part, GError **error)
{
    const table *other = self->tables[part == self->tables[0] && self->table_count > 1];
    bool is_shared = self->view_count == 1 && part == self->tables[0];
    int64_t missing = 0;
    const char *example = "";
    for (int64_t sample = self->rows - 1; sample >= 0; sample--) {
        is_shared = is_shared || shares_sample(self, part, sample);
        if (table_source(part, sample) < 0) {
            missing++;
            example = self->ids[sample];
        }
    }
    if (is_shared && missing == 0)
        return true;

    g_autofree char *spelling = explain_spelling(self, part);
    bool may_be_transposed = (!is_shared || missing * 2 > self->rows) && headers_agree(part, other);
    const char *hint = may_be_transposed ? "; if the samples are in columns, give --transpose" : "";
    if (is_shared) {
        join_warn(self, "%s lacks %" PRId64 " of the %" PRId64 " ids, such as \"%.40s\"%s%s%s",
                  part->name, missing, self->rows, example, spelling ? "; " : "",
                  spelling ? spelling : "", hint);
        return true;
    }
    if (spelling)
        return FAIL(error, "%s shares no id with %s: %s%s", part->name, other->name, spelling,
                    hint);
    return FAIL(error,
                "%s shares no id with %s: it has \"%.40s\" but not \"%.40s\"; pick the ids with "
                "--id-column, or leave them out with --drop-columns to pair rows in order%s",
                part->name, other->name, part->ids[0], example, hint);
}

/* ---- The whole ------------------------------------------------------------------------------ */

/* A table without ids follows the first view that has them. */
static bool follow(join *self, const table *anchor, table *part, GError **error)
{
    if (part->matrix.columns > 0 && !numbers_rows_in_order(anchor))
        join_warn(self, "%s has no ids, so its rows were taken in the order of %s", part->name,
                  anchor->name);
    return join_follow(self, anchor, part, error);
}

bool join_by_id(join *self, table *anchor, GError **error)
{
    g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
    if (!choose_keys(self, error) || !list_ids(self, anchor, samples, error))
        return false;
    for (int t = 0; t < self->table_count; t++) {
        table *part = self->tables[t];
        /* Labels saved with the row numbers of pandas or R, beside views with names. */
        if (t >= self->view_count && part->ids && numbers_rows_in_order(part) &&
            !is_number_within(anchor->ids[0], G_MININT64, G_MAXINT64))
            part->ids = NULL;
        if (part->ids ? !check_same_counting(anchor, part, error) ||
                            !match_ids(self, part, samples, error)
                      : !follow(self, anchor, part, error))
            return false;
    }
    for (int t = 0; t < self->table_count; t++)
        if (self->tables[t]->ids && !check_overlap(self, self->tables[t], error))
            return false;
    return true;
}
