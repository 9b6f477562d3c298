/* Decides which of a table's columns hold ids, labels and features. */
#include "input/formats/text/number.h"
#include "input/formats/text/sheet.h"
#include "input/formats/text/vector.h"
#include "input/table/names.h"

#include <inttypes.h>
#include <math.h>

enum {
    /* With fewer rows, any column may look like ids or classes. */
    ROWS_FOR_SUSPICION = 20
};

/* ---- Columns that the options name ---------------------------------------------------------- */

static bool parse_place(const char *text, int64_t width, int64_t *index)
{
    gint64 number = -1;
    if (!g_str_equal(text, "last") &&
        !g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL))
        return false;
    *index = number < 0 ? number + width : number;
    return true;
}

static int64_t find_by_name(const sheet *self, const char *name)
{
    int64_t found = -1;
    for (int64_t i = 0;
         self->has_header && cell_kind_of(name) != CELL_WHOLE && i < self->cells.width; i++) {
        if (g_str_equal(sheet_name(self, i), name))
            return i;
        if (found < 0 && g_ascii_strcasecmp(sheet_name(self, i), name) == 0)
            found = i;
    }
    return found;
}

/* By name, or else by place; -1 if this table has no such column. */
static int64_t find_column(const sheet *self, const char *text)
{
    int64_t index = find_by_name(self, text);
    if (index < 0)
        parse_place(text, self->cells.width, &index);
    return index >= 0 && index < self->cells.width ? index : -1;
}

static void drop_named_columns(sheet *self)
{
    g_auto(GStrv) items = g_strsplit(self->input->options->drop_columns, ",", -1);
    for (char **item = items; *item; item++) {
        int64_t first = find_column(self, *item);
        int64_t last = first;
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        if (first < 0 && g_strv_length(ends) == 2 && *ends[0]) {
            first = find_column(self, ends[0]);
            last = find_column(self, ends[1]);
        }
        if (first < 0 || last < first)
            continue;
        reader_mark_found(self->input, "--drop-columns", *item);
        for (int64_t i = first; i <= last; i++)
            self->columns[i].role = ROLE_DROPPED;
    }
}

/* ---- What a column looks like --------------------------------------------------------------- */

typedef struct profile {
    bool is_whole; /* by value, so 1.0 too; text does not count against it */
    int64_t cells;
    int64_t distinct;
    double span; /* from the least number to the greatest */
} profile;

static profile profile_of(const sheet *self, int64_t index)
{
    profile seen = {.is_whole = self->columns[index].vector_length == 0};
    double least = INFINITY;
    double greatest = -INFINITY;
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t row = 0; seen.is_whole && row < self->cells.rows; row++) {
        const char *cell = grid_cell(&self->cells, row, index);
        if (cell_kind_of(cell) == CELL_MISSING)
            continue;
        seen.cells++;
        seen.distinct += g_hash_table_add(texts, (void *)cell);
        double value = 0;
        if (number_parse(cell, strchr(cell, ',') ? ',' : '.', &value)) {
            seen.is_whole = value == floor(value);
            least = fmin(least, value);
            greatest = fmax(greatest, value);
        }
    }
    seen.span = greatest - least;
    return seen;
}

static int64_t next_feature(const sheet *self, int64_t from)
{
    for (int64_t i = from; i < self->cells.width; i++)
        if (self->columns[i].role == ROLE_FEATURE)
            return i;
    return -1;
}

static int64_t find_named(const sheet *self, bool (*test)(const char *name))
{
    for (int64_t i = 0; self->has_header && i < self->cells.width; i++)
        if (self->columns[i].role == ROLE_FEATURE && test(sheet_name(self, i)))
            return i;
    return -1;
}

/* ---- Labels and ids ------------------------------------------------------------------------- */

static void set_role(sheet *self, int64_t index, column_role role)
{
    if (index < 0)
        return;
    self->columns[index].role = role;
    if (role == ROLE_ID)
        self->id_column = index;
    if (role == ROLE_LABEL)
        self->label_column = index;
}

/* A place applies to every view, but only some may have their classes there. */
static int64_t find_asked(const sheet *self, const char *option, const char *asked)
{
    reader *input = self->input;
    int64_t index = find_by_name(self, asked);
    bool by_place = input->wants_labels ? self->cells.width > 1 : !input->labels_are_wide;
    if (index < 0 && by_place) {
        index = find_column(self, asked);
        if (index >= 0 && !sheet_holds_text(self, index) && !profile_of(self, index).is_whole)
            index = -1;
    }
    if (index >= 0) {
        reader_mark_found(input, option, asked);
        input->labels_are_wide |=
            input->wants_labels && !input->wants_batches && self->cells.width > 1;
    }
    return index;
}

static bool holds_row_numbers(const sheet *self, int64_t index)
{
    const char *name = sheet_name(self, index);
    return name && name_means_row_numbers(name) && !sheet_holds_text(self, index) &&
           (self->columns[index].kinds[CELL_REAL] == 0 || (index == 0 && !*name));
}

/* Among the features from `first` on; -1 for none. */
static int64_t find_id_feature(const sheet *self, int64_t first)
{
    int64_t count = self->cells.width - first;
    g_autofree const char **headings = g_new0(const char *, count);
    for (int64_t i = first; i >= 0; i = next_feature(self, i + 1))
        headings[i - first] = sheet_name(self, i);
    int64_t place = corregen_find_id_column(headings, count, sheet_holds_text(self, first));
    return place < 0 ? -1 : first + place;
}

/* Row numbers that pandas or R added serve as ids only where there are no better ones. */
static void find_ids(sheet *self)
{
    int64_t numbers = -1;
    int64_t first = next_feature(self, 0);
    while (first >= 0 && holds_row_numbers(self, first)) {
        self->columns[first].role = ROLE_DROPPED;
        numbers = first;
        first = next_feature(self, first);
    }
    /* The one column left in a file of labels holds the labels. */
    bool needs_last =
        self->input->wants_labels && !self->input->wants_notes && self->label_column < 0;
    int64_t ids = first < 0 ? -1 : find_id_feature(self, first);
    if (needs_last && sheet_count_features(self) == 1 && find_named(self, name_means_ids) < 0)
        ids = -1;
    set_role(self, ids >= 0 ? ids : numbers, ROLE_ID);
}

static bool has_seen_ids(const reader *input)
{
    for (guint i = 0; i < input->tables->len; i++) {
        const table *earlier = input->tables->pdata[i];
        if (earlier->ids && table_is_view(earlier))
            return true;
    }
    return false;
}

static bool assign_ids(sheet *self, GError **error)
{
    const char *asked = self->input->options->id_column;
    bool is_view = !self->input->wants_labels;
    if (is_view && g_strcmp0(asked, "none") == 0)
        return true;
    if (self->input->wants_notes && !has_seen_ids(self->input))
        return true;
    int64_t index = !asked ? -1 : is_view ? find_column(self, asked) : find_by_name(self, asked);
    if (index < 0) {
        find_ids(self);
        return true;
    }
    if (index == self->label_column)
        return FAIL_USAGE(error, "--id-column and --label-column name the same column");
    reader_mark_found(self->input, "--id-column", asked);
    set_role(self, index, ROLE_ID);
    return true;
}

/* ---- Features that may be something else ---------------------------------------------------- */

static void warn_of(sheet *self, int64_t index, const char *kind, const char *option)
{
    g_autofree char *place = sheet_describe_column(self, index);
    g_autofree char *value =
        index == self->cells.width - 1 ? g_strdup("last") : g_strdup_printf("%" PRId64, index);
    reader_warn(self->input, "%s was read as a feature, but may hold %s; if so, give %s %s", place,
                kind, option, value);
}

static bool has_fractions(const sheet *self, int64_t index)
{
    return index >= 0 && self->columns[index].role == ROLE_FEATURE &&
           !profile_of(self, index).is_whole;
}

static void warn_of_hidden_ids(sheet *self)
{
    int64_t first = next_feature(self, 0);
    profile seen = profile_of(self, first);
    bool counts = seen.span + 1 == (double)seen.cells;
    bool stands_out = has_fractions(self, next_feature(self, first + 1));
    if (seen.is_whole && seen.distinct == seen.cells && seen.cells > 2 &&
        (seen.cells < ROWS_FOR_SUSPICION ? counts && stands_out : counts || stands_out))
        warn_of(self, first, "ids", "--id-column");
}

static void warn_of_hidden_labels(sheet *self)
{
    int64_t index = find_named(self, name_suggests_labels);
    bool is_named = index >= 0;
    if (!is_named)
        index = self->cells.width - 1;
    if (self->columns[index].role != ROLE_FEATURE)
        return;
    profile seen = profile_of(self, index);
    bool repeats = seen.cells >= ROWS_FOR_SUSPICION && seen.distinct > 1 &&
                   seen.distinct * 4 <= seen.cells && seen.span <= (double)seen.distinct;
    if (seen.is_whole && (is_named || (repeats && has_fractions(self, index - 1))))
        warn_of(self, index, "the classes", "--label-column");
}

/* ---- The whole ------------------------------------------------------------------------------ */

static void give_vectors_their_views(sheet *self)
{
    int views = 0;
    int64_t beside = -1;
    for (int64_t i = next_feature(self, 0); i >= 0; i = next_feature(self, i + 1)) {
        if (self->columns[i].vector_length > 0)
            self->columns[i].view = views++;
        else if (beside < 0)
            beside = i;
    }
    if (views == 0 || beside < 0)
        return;
    g_autofree char *place = sheet_describe_column(self, beside);
    reader_warn(self->input,
                "plain columns, such as %s, were read as features beside the vectors; "
                "--drop-columns leaves them out",
                place);
}

/* Numbers that were saved with a unit's sign, or cut short, are refused later. Only its name tells
 * an empty column of remarks from a feature that was not measured. */
static bool holds_no_number(const sheet *self, int64_t index)
{
    const column *seen = &self->columns[index];
    if (seen->kinds[CELL_WHOLE] + seen->kinds[CELL_REAL] > 0 || seen->vector_length > 0)
        return false;
    if (!sheet_holds_text(self, index))
        return self->has_header && name_means_remarks(sheet_name(self, index));
    int64_t row = 0;
    while (row + 1 < self->cells.rows &&
           cell_kind_of(grid_cell(&self->cells, row, index)) == CELL_MISSING)
        row++;
    const char *cell = grid_cell(&self->cells, row, index);
    return cell_kind_of(cell) == CELL_TEXT && !is_dressed_number(cell) &&
           !(*cell == '[' && vector_is_shortened(cell));
}

static void find_notes(sheet *self)
{
    int64_t first = -1;
    int64_t count = 0;
    for (int64_t i = next_feature(self, 0); i >= 0; i = next_feature(self, i + 1))
        if (holds_no_number(self, i)) {
            self->columns[i].role = ROLE_NOTE;
            first = count++ == 0 ? i : first;
        }
    if (count == 0)
        return;
    g_autofree char *place = sheet_describe_column(self, first);
    reader_warn(
        self->input,
        "columns that hold no numbers, and so are no features but text for the report: %" PRId64
        ", such as %s",
        count, place);
}

static bool finish_view(sheet *self, GError **error)
{
    find_notes(self);
    if (sheet_count_features(self) == 0)
        return FAIL(error, "no data: no column of numbers is left besides ids, labels and dropped "
                           "columns");
    give_vectors_their_views(self);
    self->result->may_hold_ids = !self->input->options->id_column;
    if (self->id_column < 0 && self->result->may_hold_ids)
        warn_of_hidden_ids(self);
    if (self->label_column < 0)
        warn_of_hidden_labels(self);
    return true;
}

static bool finish_labels(sheet *self, GError **error)
{
    if (self->id_column < 0 && sheet_count_features(self) == (self->label_column < 0 ? 2 : 1))
        set_role(self, next_feature(self, 0), ROLE_ID);
    if (self->label_column < 0 && sheet_count_features(self) == 1)
        set_role(self, next_feature(self, 0), ROLE_LABEL);
    if (self->label_column < 0)
        return reader_ask_for_column(self->input, NULL, error);
    for (int64_t i = next_feature(self, 0); i >= 0; i = next_feature(self, i))
        self->columns[i].role = ROLE_DROPPED;
    const column *labels = &self->columns[self->label_column];
    self->result->may_start_with_header =
        !self->has_header && (!labels->top_recurs || g_str_equal(labels->top, "0"));
    return true;
}

static bool finish_notes(sheet *self)
{
    for (int64_t i = next_feature(self, 0); i >= 0; i = next_feature(self, i))
        self->columns[i].role = ROLE_NOTE;
    return true;
}

static int64_t find_sought(const sheet *self)
{
    for (int64_t i = 0; self->has_header && i < self->cells.width; i++)
        if (self->columns[i].role == ROLE_FEATURE &&
            reader_seeks_column(self->input, sheet_name(self, i)))
            return i;
    return -1;
}

/* In the file of --batch, the batches are read as labels are. */
static void assign_asked_columns(sheet *self)
{
    const reader *input = self->input;
    const input_options *options = input->options;
    if (options->label_column && !input->wants_batches)
        set_role(self, find_asked(self, "--label-column", options->label_column), ROLE_LABEL);
    if (!options->batch_column)
        return;
    int64_t index = find_by_name(self, options->batch_column);
    if (!options->batch || input->wants_batches || index >= 0)
        index = find_asked(self, "--batch-column", options->batch_column);
    if (input->wants_batches)
        set_role(self, index, ROLE_LABEL);
    else if (index >= 0) {
        self->batch_column = index;
        self->columns[index].role = ROLE_NOTE;
    }
}

bool sheet_assign_roles(sheet *self, GError **error)
{
    const input_options *options = self->input->options;
    bool is_view = !self->input->wants_labels;
    self->id_column = self->label_column = self->batch_column = -1;
    for (int64_t i = 0; i < self->cells.width; i++)
        self->columns[i].role = self->columns[i].is_empty ? ROLE_EMPTY : ROLE_FEATURE;
    if (is_view && options->drop_columns)
        drop_named_columns(self);
    assign_asked_columns(self);
    if (self->label_column < 0)
        set_role(self, find_sought(self), ROLE_LABEL);
    if (!assign_ids(self, error))
        return false;
    return self->input->wants_notes ? finish_notes(self)
                                    : (is_view ? finish_view : finish_labels)(self, error);
}
