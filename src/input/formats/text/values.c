/* Turns a sheet's cells into a table's ids, labels and numbers. */
#include "input/formats/text/frame.h"
#include "input/formats/text/sheet.h"
#include "input/table/dense.h"
#include "input/table/labels.h"
#include "input/table/names.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static bool refuse_cell(const sheet *self, int64_t row, int64_t index, const char *fault,
                        GError **error)
{
    g_autofree char *place = sheet_describe_cell(self, row, index);
    return FAIL(error, "%s: \"%.40s\" %s", place, grid_cell(&self->cells, row, index), fault);
}

/* ---- The decimal mark ----------------------------------------------------------------------- */

typedef struct mark_evidence {
    char mark; /* that some cell proves, or 0 */
    /* The first cell that reads either way, as 1,234 does, and every sign in such cells. */
    int64_t row, column;
    bool has_point, has_comma;
} mark_evidence;

static void weigh_cell(const char *cell, int64_t row, int64_t index, mark_evidence *found)
{
    const char *sign = strpbrk(cell, ".,");
    if (!sign)
        return;
    bool with_point = number_parse(cell, '.', NULL);
    bool with_comma = number_parse(cell, ',', NULL);
    if (with_point != with_comma)
        found->mark = with_point ? '.' : ',';
    if (!with_point || !with_comma)
        return;
    if (!found->has_point && !found->has_comma)
        *found = (mark_evidence){.row = row, .column = index};
    found->has_point |= *sign == '.';
    found->has_comma |= *sign == ',';
}

static bool choose_mark(const sheet *self, char *mark, GError **error)
{
    const char *asked = self->input->options->decimal;
    mark_evidence found = {0};
    if (asked)
        found.mark = g_str_equal(asked, "comma") ? ',' : '.';
    for (int64_t row = 0; !found.mark && row < self->cells.rows; row++) {
        const char *cell = grid_first_cell(&self->cells, row);
        for (int64_t i = 0; !found.mark && i < self->cells.width; i++, cell = grid_next_cell(cell))
            if (self->columns[i].role == ROLE_FEATURE)
                weigh_cell(cell, row, i, &found);
    }
    char usual = self->separator == ';' && found.has_comma ? ',' : '.';
    *mark = (char)(found.mark ? found.mark : usual);
    if (found.mark || !(self->separator == ';' ? found.has_point : found.has_comma))
        return true;
    return refuse_cell(self, found.row, found.column,
                       "could have decimals or thousands; give --decimal point or --decimal comma",
                       error);
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static bool refuse_text(const sheet *self, int64_t row, int64_t index, char mark, GError **error)
{
    const char *fault = "is not a number";
    if (cell_kind_of(grid_cell(&self->cells, row, index)) == CELL_REAL)
        fault = mark == '.' ? "is not a number with a decimal point, as the others are"
                            : "is not a number with a decimal comma, as the others are";
    else if (sheet_holds_text(self, index))
        fault = "is not a number; name this column with --id-column, --label-column or "
                "--drop-columns";
    else if (row == 0 && !self->has_header)
        fault = "is not a number; if this row is a header, give --header";
    else if (row == 0 && tally_of(&self->cells, row).numbers == 0)
        fault = "is not a number, and a header can have only one row";
    return refuse_cell(self, row, index, fault, error);
}

/* A missing cell is NaN. */
static bool read_numbers(const sheet *self, int64_t row, char mark, double *values, GError **error)
{
    const char *cell = grid_first_cell(&self->cells, row);
    for (int64_t i = 0; i < self->cells.width; i++, cell = grid_next_cell(cell)) {
        if (self->columns[i].role != ROLE_FEATURE)
            continue;
        *values = NAN;
        if (!number_parse(cell, mark, values) && cell_kind_of(cell) != CELL_MISSING)
            return refuse_text(self, row, i, mark, error);
        if (fabs(*values++) > FLT_MAX)
            return refuse_cell(self, row, i, "is infinite or too large for float32", error);
    }
    return true;
}

static bool name_features(sheet *self, GError **error)
{
    table *result = self->result;
    const char **name = table_allocate(result, result->matrix.columns, sizeof *name, error);
    result->features = name;
    for (int64_t i = 0; name && i < self->cells.width; i++)
        if (self->columns[i].role == ROLE_FEATURE)
            *name++ = table_keep_name(result, sheet_name(self, i));
    return result->features != NULL;
}

static bool fill_matrix(sheet *self, GError **error)
{
    int64_t rows = self->cells.rows;
    int64_t columns = sheet_count_features(self);
    char mark = '.';
    if (!check_shape(rows, columns, error) || !choose_mark(self, &mark, error))
        return false;
    if (mark == ',')
        g_string_append(self->result->reading, ", decimal comma");
    g_autofree double *values = allocate(rows * columns, sizeof *values, error);
    if (!values)
        return false;
    for (int64_t row = 0; row < rows; row++)
        if (!read_numbers(self, row, mark, values + row * columns, error))
            return false;
    dense_array array = {FLOAT64_ELEMENTS, values, rows, columns, false};
    return table_set_dense(self->result, array, g_steal_pointer(&values), error) &&
           (!self->has_header || name_features(self, error));
}

/* ---- Ids and labels ------------------------------------------------------------------------- */

static bool check_text(const sheet *self, int64_t row, int64_t index, const char *cell,
                       GError **error)
{
    return g_utf8_validate(cell, -1, NULL) ||
           refuse_cell(self, row, index,
                       "is not UTF-8; give the encoding, such as --encoding windows-1252", error);
}

static bool refuse_duplicate(const sheet *self, int64_t row, int64_t earlier, GError **error)
{
    g_autofree char *place = sheet_describe_cell(self, earlier, self->id_column);
    g_autofree char *fault = g_strdup_printf(
        "is a duplicate id, first seen at %s; if these are no ids, use --id-column, "
        "--label-column or --drop-columns",
        place);
    return refuse_cell(self, row, self->id_column, fault, error);
}

static bool fill_ids(sheet *self, GError **error)
{
    table *result = self->result;
    result->ids = table_allocate(result, self->cells.rows, sizeof *result->ids, error);
    if (!result->ids)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t row = 0; row < self->cells.rows; row++) {
        const char *cell = grid_cell(&self->cells, row, self->id_column);
        if (!*cell)
            return refuse_cell(self, row, self->id_column, "is an empty id", error);
        if (!check_text(self, row, self->id_column, cell, error))
            return false;
        const char **earlier = g_hash_table_lookup(seen, cell);
        if (earlier)
            return refuse_duplicate(self, row, earlier - result->ids, error);
        result->ids[row] = g_string_chunk_insert(result->strings, cell);
        g_hash_table_insert(seen, (void *)cell, &result->ids[row]);
    }
    return true;
}

static bool fill_labels(sheet *self, GError **error)
{
    if (!table_start_labels(self->result, self->cells.rows, error))
        return false;
    for (int64_t row = 0; row < self->cells.rows; row++) {
        const char *cell = grid_cell(&self->cells, row, self->label_column);
        if (!check_text(self, row, self->label_column, cell, error) ||
            !table_set_label(self->result, row, cell, error))
            return false;
    }
    return true;
}

/* ---- Rows that are no samples --------------------------------------------------------------- */

static bool mark_blank_rows(sheet *self, GError **error)
{
    table *result = self->result;
    for (int64_t row = 0; row < self->cells.rows; row++) {
        if (!grid_is_blank(&self->cells, row))
            continue;
        if (!result->blank && !(result->blank = table_allocate(result, self->cells.rows, 1, error)))
            return false;
        result->blank[row] = 1;
    }
    return true;
}

/* Where there are ids, a row without one cannot stand for a sample. */
static void drop_rows_without_sample(sheet *self)
{
    grid *cells = &self->cells;
    int64_t rows = cells->rows;
    grid_drop_blank_rows(cells, INT64_MAX);
    if (cells->rows < rows)
        g_string_append_printf(self->result->reading,
                               ", rows of separators skipped as empty: %" PRId64,
                               rows - cells->rows);
    const char *last = grid_cell(cells, cells->rows - 1, self->id_column);
    if (cells->rows > 1 && (name_is_among(last, "total totals total: sum") ||
                            !g_ascii_strcasecmp(last, "grand total"))) {
        reader_warn(self->input, "the last row, \"%s\", was left out as a row of totals", last);
        cells->rows--;
    }
}

bool sheet_fill_table(sheet *self, GError **error)
{
    if (self->id_column >= 0)
        drop_rows_without_sample(self);
    return (self->input->wants_labels || fill_matrix(self, error)) &&
           (self->id_column >= 0 ? fill_ids(self, error) : mark_blank_rows(self, error)) &&
           (self->label_column < 0 || fill_labels(self, error));
}
