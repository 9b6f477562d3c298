/* Decides whether a table's first row names the columns or is a sample. */
#include "input/formats/text/sheet.h"
#include "input/table/names.h"

typedef enum verdict {
    SAMPLE,
    DOUBTFUL_SAMPLE,
    DOUBTFUL_HEADER,
    HEADER
} verdict;

/* The first row, in the columns that hold numbers below it. */
typedef struct top_row {
    int64_t kinds[CELL_KINDS];
    int64_t first;    /* the first whole number */
    int64_t counting; /* how many of them count up by one from there */
    bool is_rising;
    bool has_fractions_below; /* mostly, under one of the whole numbers */
} top_row;

static bool has_text_below(const column *seen)
{
    return seen->kinds[CELL_TEXT] > seen->kinds[CELL_WHOLE] + seen->kinds[CELL_REAL];
}

static top_row describe_top_row(const sheet *self)
{
    top_row top = {.is_rising = true};
    int64_t previous = 0;
    for (int64_t i = 0; i < self->cells.width; i++) {
        const column *seen = &self->columns[i];
        cell_kind kind = cell_kind_of(seen->top);
        if (has_text_below(seen))
            continue;
        int64_t place = top.kinds[kind]++;
        if (kind != CELL_WHOLE)
            continue;
        int64_t number = (int32_t)g_ascii_strtoll(seen->top, NULL, 10);
        top.first = place == 0 ? number : top.first;
        top.counting += top.counting == place && number == top.first + place;
        top.is_rising = top.is_rising && (place == 0 || number > previous);
        top.has_fractions_below |= seen->kinds[CELL_REAL] > seen->kinds[CELL_WHOLE];
        previous = number;
    }
    return top;
}

static bool is_named_by_options(const input_options *options, const char *cell)
{
    g_auto(GStrv) dropped = g_strsplit(options->drop_columns ? options->drop_columns : "", ",", -1);
    return g_strcmp0(cell, options->id_column) == 0 ||
           g_strcmp0(cell, options->label_column) == 0 ||
           g_strcmp0(cell, options->batch_column) == 0 ||
           g_strv_contains((const char *const *)dropped, cell);
}

static bool has_known_name(const sheet *self)
{
    for (int64_t i = 0; i < self->cells.width; i++) {
        const char *cell = self->columns[i].top;
        if (self->columns[i].top_recurs || cell_kind_of(cell) != CELL_TEXT)
            continue;
        bool is_from_r =
            self->input->wants_labels && (g_str_equal(cell, "x") || g_str_equal(cell, "V1"));
        if (name_suggests_ids(cell) || name_suggests_labels(cell) ||
            reader_seeks_column(self->input, cell) || is_from_r ||
            is_named_by_options(self->input->options, cell))
            return true;
    }
    return false;
}

/* pandas and R leave the name above their row names empty. */
static bool has_empty_corner(const sheet *self, top_row top)
{
    const column *first = &self->columns[0];
    return !*first->top && !first->top_recurs && (first->kinds[CELL_REAL] == 0 || top.counting > 1);
}

/* pandas names columns 0, 1, 2, ..., and starts again where two frames were joined. */
static verdict judge_numbers(top_row top)
{
    int64_t wholes = top.kinds[CELL_WHOLE];
    if (wholes == 0 || top.kinds[CELL_REAL] > 0)
        return SAMPLE;
    bool counts = (top.first == 0 || top.first == 1) && top.counting * 2 > wholes;
    if (counts && top.first == 0 && (top.has_fractions_below || top.counting > 2))
        return DOUBTFUL_HEADER;
    if (counts && top.has_fractions_below && top.counting > 2)
        return DOUBTFUL_HEADER;
    bool is_odd = counts ? top.first == 0 || top.counting > 2
                         : top.is_rising && top.has_fractions_below && wholes > 2;
    return is_odd && wholes > 1 ? DOUBTFUL_SAMPLE : SAMPLE;
}

static verdict judge(const sheet *self)
{
    const input_options *options = self->input->options;
    bool is_view = !self->input->wants_labels;
    if (is_view && (options->header || options->no_header))
        return options->header ? HEADER : SAMPLE;
    if (self->input->wants_notes)
        return HEADER;
    top_row top = describe_top_row(self);
    int64_t numbers = top.kinds[CELL_WHOLE] + top.kinds[CELL_REAL];
    if (top.kinds[CELL_TEXT] > numbers)
        return HEADER;
    if (has_known_name(self))
        return top.kinds[CELL_REAL] == 0 ? HEADER : DOUBTFUL_HEADER;
    if (has_empty_corner(self, top))
        return !is_view || top.counting == numbers ? HEADER : DOUBTFUL_HEADER;
    return is_view ? judge_numbers(top) : SAMPLE;
}

bool sheet_find_header(sheet *self, GError **error)
{
    grid *cells = &self->cells;
    int64_t top = 0;
    while (grid_is_blank(cells, top))
        top++;
    verdict first_row = judge(self);
    if (first_row == DOUBTFUL_HEADER)
        reader_warn(self->input, "the first row is made of numbers and was taken for a header; "
                                 "--header confirms that, and --no-header makes it a sample");
    if (first_row == DOUBTFUL_SAMPLE)
        reader_warn(self->input, "the first row could be a header of numbers and was taken for a "
                                 "sample; --no-header confirms that, and --header skips it");
    self->has_header = first_row >= DOUBTFUL_HEADER;
    if (!self->has_header)
        return true;
    grid_drop_first_rows(cells, top + 1);
    for (int64_t row = 0; row < cells->rows; row++)
        if (!grid_is_blank(cells, row))
            return true;
    return FAIL(error, "no data: there is a header but no row of numbers below it");
}
