#include "input/formats/text/frame.h"

#include "input/formats/text/cell.h"
#include "input/formats/text/vector.h"

#include <inttypes.h>
#include <string.h>

enum {
    SAMPLE_LINES = 200,
    SAMPLE_BYTES = 1 << 22
};

tally tally_of(const grid *cells, int64_t row)
{
    tally sum = {0};
    const char *cell = grid_first_cell(cells, row);
    for (int64_t i = 0; i < cells->records[row].filled; i++, cell = grid_next_cell(cell)) {
        cell_kind kind = cell_kind_of(cell);
        int64_t length = vector_length(cell);
        sum.numbers += length > 0 ? length : kind == CELL_WHOLE || kind == CELL_REAL;
        sum.texts += kind == CELL_TEXT;
    }
    return sum;
}

/* ---- The separator -------------------------------------------------------------------------- */

/* In the order that settles a tie. */
static const struct {
    char character;
    const char *name;
} separators[] = {
    {'\t', "tabs"}, {';', "semicolons"}, {',', "commas"}, {'|', "bars"}, {' ', "spaces"}};

const char *separator_name(char separator)
{
    size_t i = 0;
    while (separators[i].character != separator)
        i++;
    return separators[i].name;
}

static size_t sample_size(const char *text, size_t size)
{
    size_t end = 0;
    for (int line = 0; line < SAMPLE_LINES && end < MIN(size, SAMPLE_BYTES); line++) {
        end += strcspn(text + end, "\r\n");
        end += strspn(text + end, "\r\n");
    }
    return end;
}

static bool first_cells_differ(const grid *sample)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t row = 0; row < sample->rows; row++)
        if (!g_hash_table_add(seen, (void *)grid_first_cell(sample, row)))
            return false;
    return true;
}

static int64_t count_lines_like_last(const grid *sample)
{
    int64_t count = 0;
    for (int64_t row = 0; row < sample->rows; row++)
        count += sample->records[row].fields == sample->records[sample->rows - 1].fields;
    return count;
}

/* The share of numbers, or -1 if most lines stay whole. Any title is in the half left out. Texts
 * have commas and numbers of their own, so among labels it counts more to cut all lines alike. */
static double score_separator(const char *text, size_t size, char separator, bool holds_labels)
{
    g_auto(grid) sample = {0};
    /* A sample may end inside quotes; the records before that still count. */
    grid_split(&sample, text, size, separator, NULL);
    grid_drop_blank_rows(&sample, INT64_MAX);
    /* Labels have spaces in them, so spaces separate only where ids come first. */
    if (holds_labels && separator == ' ' && !first_cells_differ(&sample))
        return -1;
    tally sum = {0};
    int64_t lead = 0;
    for (int64_t row = sample.rows / 2; row < sample.rows; row++) {
        tally line = tally_of(&sample, row);
        sum = (tally){sum.numbers + line.numbers, sum.texts + line.texts};
        lead += sample.records[row].fields > 1 ? 1 : -1;
    }
    if (sample.rows == 0 || lead < 0)
        return -1;
    return (double)sum.numbers / (double)MAX(sum.numbers + sum.texts, 1) +
           (holds_labels ? (double)count_lines_like_last(&sample) : 0);
}

/* Such a file has one column, though its vectors have commas or spaces. Line 1 may be a header. */
static bool has_bare_vectors(const char *text)
{
    text += strcspn(text, "\r\n");
    text += strspn(text, "\r\n");
    g_autofree char *second_line = g_strndup(text, strcspn(text, "\r\n"));
    return vector_length(second_line) > 0;
}

char choose_separator(const char *text, size_t size, bool holds_labels)
{
    if (has_bare_vectors(text))
        return '\t';
    size = sample_size(text, size);
    char best = ',';
    double best_score = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        char separator = separators[i].character;
        if (!memchr(text, separator, size) || (holds_labels && separator == ' ' && best_score >= 0))
            continue;
        double score = score_separator(text, size, separator, holds_labels);
        if (score > best_score) {
            best = separator;
            best_score = score;
        }
    }
    return best;
}

/* ---- The extent ----------------------------------------------------------------------------- */

/* The commonest field count of the last rows, less any columns at the end that are all empty. */
static int64_t find_width(const grid *cells)
{
    const record *sample[SAMPLE_LINES];
    int count = 0;
    for (int64_t row = cells->rows - 1; row >= 0 && count < SAMPLE_LINES; row--)
        if (!grid_is_blank(cells, row))
            sample[count++] = &cells->records[row];
    int64_t fields = 0;
    int most_votes = 0;
    for (int i = 0; i < count; i++) {
        int votes = 0;
        for (int j = 0; j < count; j++)
            votes += sample[j]->fields == sample[i]->fields;
        if (votes > most_votes || (votes == most_votes && sample[i]->fields > fields)) {
            most_votes = votes;
            fields = sample[i]->fields;
        }
    }
    int64_t width = 0;
    for (int64_t row = 0; row < cells->rows; row++)
        if (cells->records[row].fields == fields)
            width = MAX(width, cells->records[row].filled);
    return width;
}

/* R's write.table names every column but the one of row names. Above two or three columns a title
 * looks the same, so there the row names must look like R's. */
static bool is_r_header(const grid *cells, int64_t row)
{
    const record *header = &cells->records[row];
    const char *name = grid_first_cell(cells, row + 1);
    bool is_row_name = cell_kind_of(name) == CELL_TEXT || g_str_equal(name, "1") ||
                       (cell_kind_of(name) == CELL_WHOLE && cells->width > 3);
    return is_row_name && header->fields > 0 && header->fields == cells->width - 1 &&
           *grid_first_cell(cells, row) != '#' && tally_of(cells, row).texts == header->fields;
}

/* A title with separators in it may be as wide as the table; an empty line and a header tell. */
static bool is_wide_title(const grid *cells, int64_t row)
{
    if (row + 2 >= cells->rows || cells->records[row + 1].line <= cells->records[row].line + 1)
        return false;
    tally title = tally_of(cells, row);
    tally sample = tally_of(cells, row + 2);
    return title.texts > title.numbers && tally_of(cells, row + 1).texts == cells->width &&
           sample.numbers > sample.texts;
}

/* A title is narrower or wider than the table. Unless a header follows, a line with a number in it
 * may be a damaged sample, so it stays and is refused. */
static int64_t find_start(grid *cells, bool may_have_header)
{
    int64_t full = 0;
    while (cells->records[full].filled != cells->width)
        full++;
    if (may_have_header && is_wide_title(cells, full))
        return full + 1;
    tally first = tally_of(cells, full);
    if (may_have_header && first.texts > first.numbers && first.texts > 1)
        return full;
    if (may_have_header && full > 0 && is_r_header(cells, full - 1)) {
        record *header = &cells->records[full - 1];
        *header = (record){header->offset - 1, header->line, cells->width, cells->width};
        return full - 1;
    }
    int64_t start = 0;
    for (int64_t row = 0; row < full; row++) {
        tally line = tally_of(cells, row);
        if (line.numbers > 0 && *grid_first_cell(cells, row) != '#')
            return start ? row : 0;
        if (line.texts > 0)
            start = row + 1;
    }
    while (start > 0 && grid_is_blank(cells, start))
        start++;
    return start;
}

bool grid_frame(grid *cells, bool may_have_header, int64_t *title_lines, GError **error)
{
    cells->width = find_width(cells);
    if (cells->width == 0)
        return FAIL(error, "the file is empty but for spaces and separators");
    grid_drop_blank_rows(cells, cells->width);
    int64_t start = find_start(cells, may_have_header);
    *title_lines = start > 0 ? cells->records[start].line - 1 : 0;
    grid_drop_first_rows(cells, start);
    for (int64_t row = 0; row < cells->rows; row++) {
        const record *line = &cells->records[row];
        if (line->fields < cells->width || line->filled > cells->width)
            return FAIL(error,
                        "line %" PRId64 ", which starts with \"%.20s\", has %" PRId64
                        " columns where the table has %" PRId64,
                        line->line, grid_first_cell(cells, row), line->fields, cells->width);
    }
    return true;
}
