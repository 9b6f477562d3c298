#include "input/join/by_place.h"

#include "input/table/rearrange.h"

#include <inttypes.h>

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
    if (!join_start_sources(self, part, error))
        return false;
    int64_t row = how.skips_header;
    for (int64_t sample = 0; sample < rows; sample++) {
        while (how.rule == ALL_EMPTY && is_blank(part, row))
            row++;
        part->sources[sample] = row++;
    }
    if (how.skips_header)
        join_warn(self,
                  "%s: the first row was taken for a header, which makes the row "
                  "counts agree",
                  part->name);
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

bool join_by_place(join *self, GError **error)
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

bool join_can_follow(const table *anchor, const table *part, GError **error)
{
    placement unused;
    return find_placement(part, anchor->matrix.rows, &unused) || refuse_counts(anchor, part, error);
}

bool join_follow(join *self, const table *anchor, table *part, GError **error)
{
    placement how;
    return find_placement(part, anchor->matrix.rows, &how)
               ? place(self, part, anchor->matrix.rows, how, error)
               : refuse_counts(anchor, part, error);
}

void join_report_blank_rows(join *self, const table *part)
{
    int64_t blank = part->matrix.rows - rows_under(part, ALL_EMPTY);
    int64_t absent = 0;
    for (int64_t sample = 0; blank > 0 && sample < self->rows; sample++)
        absent += table_source(part, sample) >= 0 && is_blank(part, table_source(part, sample));
    if (absent > 0)
        join_warn(self,
                  "%s: rows of separators alone taken as absent, which makes the "
                  "row counts agree: %" PRId64,
                  part->name, absent);
    if (blank > absent)
        g_string_append_printf(part->reading, ", rows of separators skipped as empty: %" PRId64,
                               blank - absent);
}
