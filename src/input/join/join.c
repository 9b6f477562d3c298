#include "input/join/join.h"

#include "input/table/rearrange.h"

#include <inttypes.h>

static void warn(join *self, char *message)
{
    g_ptr_array_add(self->warnings, one_line(message));
    g_free(message);
}

static bool start_sources(table *part, int64_t rows, GError **error)
{
    part->sources = table_allocate(part, rows, sizeof *part->sources, error);
    for (int64_t row = 0; part->sources && row < rows; row++)
        part->sources[row] = -1;
    return part->sources != NULL;
}

/* ---- By place ------------------------------------------------------------------------------- */

/* What a table's rows of separators may be, from the most rows to the fewest. */
typedef enum blank_rule {
    ALL_ABSENT,
    INNER_ABSENT, /* and those after the last sample are empty rows, as spreadsheets leave them */
    ALL_EMPTY,
    BLANK_RULES
} blank_rule;

static bool is_blank(const table *part, int64_t row)
{
    return part->blank && part->blank[row];
}

static int64_t rows_under(const table *part, blank_rule rule)
{
    int64_t rows = part->matrix.rows;
    if (rule == INNER_ABSENT)
        while (rows > 0 && is_blank(part, rows - 1))
            rows--;
    if (rule == ALL_EMPTY && part->blank)
        for (int64_t row = 0; row < part->matrix.rows; row++)
            rows -= part->blank[row];
    return rows;
}

typedef struct placement {
    blank_rule rule;
    bool skips_header;
} placement;

static bool find_placement(const table *part, int64_t rows, placement *found)
{
    for (int header = 0; header <= part->may_start_with_header; header++) {
        for (blank_rule rule = ALL_ABSENT; rule < BLANK_RULES; rule++) {
            *found = (placement){rule, header};
            if (rows_under(part, rule) - header == rows)
                return true;
        }
    }
    return false;
}

static bool refuse_counts(const table *first, const table *other, GError **error)
{
    bool may_be_transposed = other->matrix.columns == first->matrix.columns;
    return FAIL(error, "the row counts differ: %s has %" PRId64 " rows and %s has %" PRId64 "%s",
                first->name, rows_under(first, ALL_EMPTY), other->name,
                rows_under(other, ALL_EMPTY),
                may_be_transposed ? "; if the samples are in columns, give --transpose" : "");
}

/* Gives the table's rows to the first `rows` samples. */
static bool place(join *self, table *part, int64_t rows, placement how, GError **error)
{
    if (rows == self->rows && rows == part->matrix.rows && !part->blank)
        return true;
    if (!start_sources(part, self->rows, error))
        return false;
    int64_t row = how.skips_header;
    for (int64_t sample = 0; sample < rows; sample++) {
        while (how.rule == ALL_EMPTY && is_blank(part, row))
            row++;
        part->sources[sample] = row++;
    }
    if (how.skips_header)
        warn(self, g_strdup_printf("%s: the first row was taken for a header, which makes the row "
                                   "counts agree",
                                   part->name));
    return true;
}

static bool is_blank_everywhere(const join *self, int64_t sample)
{
    for (int t = 0; t < self->table_count; t++)
        if (!is_blank(self->tables[t], table_source(self->tables[t], sample)))
            return false;
    return true;
}

/* A row that is blank in every table is no sample. */
static void drop_empty_rows(join *self)
{
    int64_t kept = 0;
    for (int64_t sample = 0; sample < self->rows; sample++) {
        if (is_blank_everywhere(self, sample))
            continue;
        for (int t = 0; kept < sample && t < self->table_count; t++)
            self->tables[t]->sources[kept] = self->tables[t]->sources[sample];
        kept++;
    }
    self->rows = kept;
}

/* The first table that cannot have `rows` rows, or NULL. */
static const table *misfit(const join *self, int64_t rows)
{
    placement unused;
    for (int t = 0; t < self->table_count; t++)
        if (!find_placement(self->tables[t], rows, &unused))
            return self->tables[t];
    return NULL;
}

static bool join_by_place(join *self, GError **error)
{
    const table *first = self->tables[0];
    g_assert(first != NULL);
    blank_rule rule = ALL_ABSENT;
    while (rule < ALL_EMPTY && misfit(self, rows_under(first, rule)))
        rule++;
    self->rows = rows_under(first, rule);
    for (int t = 0; t < self->table_count; t++) {
        placement how;
        if (!find_placement(self->tables[t], self->rows, &how))
            return refuse_counts(first, self->tables[t], error);
        if (!place(self, self->tables[t], self->rows, how, error))
            return false;
    }
    drop_empty_rows(self);
    return true;
}

/* ---- By id ---------------------------------------------------------------------------------- */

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

static bool numbers_rows_in_order(const table *part)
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

/* Lists the views' ids as first seen. `samples` maps each to its place in the list. */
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
            if (g_hash_table_contains(samples, view->ids[row]))
                continue;
            self->ids[self->rows] = view->ids[row];
            g_hash_table_insert(samples, (void *)view->ids[row], &self->ids[self->rows++]);
        }
    }
    return check_shape(self->rows, 1, error);
}

static bool match_ids(join *self, table *part, GHashTable *samples, GError **error)
{
    if (!start_sources(part, self->rows, error))
        return false;
    bool in_order = part->matrix.rows == self->rows;
    for (int64_t row = 0; row < part->matrix.rows; row++) {
        const char **sample = g_hash_table_lookup(samples, part->ids[row]);
        if (sample)
            part->sources[sample - self->ids] = row;
        in_order = in_order && sample == &self->ids[row];
    }
    if (in_order)
        part->sources = NULL;
    return true;
}

static bool shares_sample(const join *self, const table *part, int64_t sample)
{
    for (int v = 0; v < self->view_count; v++)
        if (self->tables[v] != part && table_source(self->tables[v], sample) >= 0)
            return table_source(part, sample) >= 0;
    return false;
}

static bool check_overlap(join *self, const table *part, GError **error)
{
    const table *other = self->tables[part == self->tables[0] && self->table_count > 1];
    bool is_shared = self->view_count == 1 && part == self->tables[0];
    int64_t missing = 0;
    const char *example = NULL;
    for (int64_t sample = self->rows - 1; sample >= 0; sample--) {
        is_shared = is_shared || shares_sample(self, part, sample);
        if (table_source(part, sample) < 0) {
            missing++;
            example = self->ids[sample];
        }
    }
    if (!is_shared)
        return FAIL(error,
                    "%s shares no id with %s: it has \"%.40s\" but not \"%.40s\"; pick the ids "
                    "with --id-column, or leave them out with --drop-columns to pair rows in order",
                    part->name, other->name, part->ids[0], example ? example : "");
    if (missing > 0)
        warn(self, g_strdup_printf("%s lacks %" PRId64 " of the %" PRId64 " ids, such as \"%.40s\"",
                                   part->name, missing, self->rows, example));
    return true;
}

/* A table without ids follows the first view that has them. */
static bool follow(join *self, const table *anchor, table *part, GError **error)
{
    placement how;
    if (!find_placement(part, anchor->matrix.rows, &how))
        return refuse_counts(anchor, part, error);
    if (part->matrix.columns > 0 && !numbers_rows_in_order(anchor))
        warn(self, g_strdup_printf("%s has no ids, so its rows were taken in the order of %s",
                                   part->name, anchor->name));
    return place(self, part, anchor->matrix.rows, how, error);
}

static bool join_by_id(join *self, table *anchor, GError **error)
{
    g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
    if (!list_ids(self, anchor, samples, error))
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

/* ---- The whole ------------------------------------------------------------------------------ */

static void report_blank_rows(join *self, const table *part)
{
    int64_t blank = part->matrix.rows - rows_under(part, ALL_EMPTY);
    int64_t absent = 0;
    for (int64_t sample = 0; blank > 0 && sample < self->rows; sample++)
        absent += table_source(part, sample) >= 0 && is_blank(part, table_source(part, sample));
    if (absent > 0)
        warn(self, g_strdup_printf("%s: rows of separators alone taken as absent, which makes the "
                                   "row counts agree: %" PRId64,
                                   part->name, absent));
    if (blank > absent)
        g_string_append_printf(part->reading, ", rows of separators skipped as empty: %" PRId64,
                               blank - absent);
}

bool join_tables(join *self, GError **error)
{
    table *anchor = NULL;
    for (int v = self->view_count - 1; v >= 0; v--)
        if (self->tables[v]->ids)
            anchor = self->tables[v];
    if (!(anchor ? join_by_id(self, anchor, error) : join_by_place(self, error)))
        return false;
    for (int t = 0; t < self->table_count; t++) {
        const table *part = self->tables[t];
        report_blank_rows(self, part);
        if (!anchor && part->ids && !numbers_rows_in_order(part))
            warn(self, g_strdup_printf("%s has ids but the views have none, so its rows were taken "
                                       "in order",
                                       part->name));
    }
    return true;
}
