/* The library joins the tables. This file tells it what only the files' formats can settle, and
 * adds the tool's options to its messages. */
#include "input/join/join.h"

#include "input/join/by_place.h"
#include "input/join/orientation.h"
#include "input/join/spelling.h"
#include "input/table/rearrange.h"
#include "support/library.h"

#include <inttypes.h>

/* ---- Advice --------------------------------------------------------------------------------- */

/* An example of a sample that `part` has under another spelling than `other` does, or NULL. */
static char *explain_spelling(const table *part, const table *other)
{
    g_autoptr(GHashTable) own = spelling_index(part->ids, part->matrix.rows);
    for (int64_t row = 0; row < other->matrix.rows; row++) {
        g_autofree char *key = spelling_key(other->ids[row]);
        const char *twin = g_hash_table_lookup(own, key);
        if (!twin || g_str_equal(twin, other->ids[row]))
            continue;
        g_autofree char *difference = spelling_difference(twin, other->ids[row]);
        return g_strdup_printf(
            "; %s has \"%.40s\" for \"%.40s\", and those differ only in %s; give "
            "--loose-ids to join such ids",
            part->name, twin, other->ids[row], difference);
    }
    return NULL;
}

/* For a table whose ids do not all match. Says whether it found any advice. */
static bool advise(const join *self, const table *part, GString *text)
{
    g_autofree char *spelling = NULL;
    bool may_be_transposed = false;
    for (int v = 0; part->ids && v < self->view_count; v++) {
        const table *other = self->tables[v];
        if (other == part || !other->ids)
            continue;
        spelling = spelling || self->loose_ids ? spelling : explain_spelling(part, other);
        may_be_transposed = may_be_transposed || may_have_samples_in_columns(part, other);
    }
    g_string_append(text, spelling ? spelling : "");
    if (may_be_transposed)
        g_string_append(text, "; if the samples are in columns, give --transpose");
    return spelling || may_be_transposed;
}

static corregen_status add_warning(void *user, const corregen_warning *warning)
{
    join *self = user;
    g_autoptr(GString) text = g_string_new(warning->text);
    if (warning->code == CORREGEN_WARNING_LACKING_IDS)
        advise(self, self->tables[warning->view], text);
    join_warn(self, "%s", text->str);
    return CORREGEN_OK;
}

static bool refuse(const join *self, corregen_status status, GError **error)
{
    if (status != CORREGEN_ERROR_DATA)
        return library_ok(status, error);
    g_autoptr(GString) text = g_string_new(corregen_last_error());
    for (int t = 0; t < self->table_count; t++)
        if (advise(self, self->tables[t], text))
            break;
    return FAIL(
        error,
        "%s; --id-column names the ids, and --drop-columns leaves them out to pair the rows "
        "in order",
        text->str);
}

/* ---- Joining -------------------------------------------------------------------------------- */

/* Rows of separators and a doubtful header decide how many rows a table without ids has. */
static bool count_rows(join *self, const table *anchor, GError **error)
{
    if (!anchor)
        return join_by_place(self, error);
    for (int t = 0; t < self->table_count; t++) {
        table *part = self->tables[t];
        if (!part->ids && !join_can_follow(anchor, part, error))
            return false;
        if (part->ids && self->loose_ids && !(part->keys = spelling_keys(part, error)))
            return false;
    }
    return true;
}

static corregen_join *ask_library(join *self, const table *anchor, GError **error)
{
    g_autofree corregen_matrix *matrices = g_new(corregen_matrix, self->table_count);
    g_autofree corregen_table *tables = g_new(corregen_table, self->table_count);
    g_autofree const corregen_table **pointers = g_new(const corregen_table *, self->table_count);
    for (int t = 0; t < self->table_count; t++) {
        matrices[t] = self->tables[t]->matrix;
        if (!anchor || !self->tables[t]->ids)
            matrices[t].rows = anchor ? anchor->matrix.rows : self->rows;
        tables[t] = table_describe(self->tables[t]);
        tables[t].matrix = &matrices[t];
        pointers[t] = &tables[t];
    }
    corregen_join *joined = NULL;
    corregen_status status = corregen_join_create(
        pointers, self->table_count, self->view_count,
        &(corregen_listener){sizeof(corregen_listener), self, add_warning}, NULL, &joined);
    if (!joined)
        refuse(self, status, error);
    return joined;
}

static bool take_sources(const join *self, table *part, const int64_t *sources, GError **error)
{
    if (!sources)
        return true;
    if (!join_start_sources(self, part, error))
        return false;
    memcpy(part->sources, sources, (size_t)self->rows * sizeof *sources);
    return true;
}

/* Each is spelled as in the first view that has it. */
static bool list_ids(join *self, table *anchor, GError **error)
{
    self->ids = table_allocate(anchor, self->rows, sizeof *self->ids, error);
    for (int v = self->view_count - 1; self->ids && v >= 0; v--)
        for (int64_t sample = 0; self->tables[v]->ids && sample < self->rows; sample++)
            if (table_source(self->tables[v], sample) >= 0)
                self->ids[sample] = self->tables[v]->ids[table_source(self->tables[v], sample)];
    return self->ids != NULL;
}

static void report_respelled(const join *self, const table *part)
{
    int64_t count = 0;
    for (int64_t sample = 0; part->keys && sample < self->rows; sample++) {
        int64_t row = table_source(part, sample);
        count += row >= 0 && !g_str_equal(self->ids[sample], part->ids[row]);
    }
    if (count > 0)
        g_string_append_printf(part->reading, ", ids joined under another spelling: %" PRId64,
                               count);
}

static bool adopt(join *self, const corregen_join *joined, table *anchor, GError **error)
{
    self->rows = corregen_join_rows(joined);
    for (int t = 0; t < self->table_count; t++) {
        table *part = self->tables[t];
        if (!(part->ids ? take_sources(self, part, corregen_join_sources(joined, t), error)
                        : join_follow(self, anchor, part, error)))
            return false;
    }
    return list_ids(self, anchor, error);
}

bool join_tables(join *self, GError **error)
{
    table *anchor = NULL;
    for (int v = self->view_count - 1; v >= 0; v--)
        if (self->tables[v]->ids)
            anchor = self->tables[v];
    g_autoptr(corregen_join) joined =
        count_rows(self, anchor, error) ? ask_library(self, anchor, error) : NULL;
    if (!joined || (anchor && !adopt(self, joined, anchor, error)))
        return false;
    for (int t = 0; t < self->table_count; t++) {
        join_report_blank_rows(self, self->tables[t]);
        if (anchor)
            report_respelled(self, self->tables[t]);
    }
    return true;
}
