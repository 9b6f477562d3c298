/* Turns a sheet's features into a table's matrix. */
#include "input/formats/text/frame.h"
#include "input/formats/text/number.h"
#include "input/formats/text/sheet.h"
#include "input/formats/text/vector.h"
#include "input/table/dense.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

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
    return sheet_refuse_cell(
        self, found.row, found.column,
        "could have decimals or thousands; give --decimal point or --decimal comma", error);
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static bool first_cell_recurs(const sheet *self, int64_t index)
{
    for (int64_t row = 1; row < self->cells.rows; row++)
        if (g_str_equal(grid_cell(&self->cells, row, index), grid_cell(&self->cells, 0, index)))
            return true;
    return false;
}

bool is_dressed_number(const char *cell)
{
    return g_regex_match_simple("^[-($ ]*[0-9][0-9.,]* ?[-)%]?$", cell, G_REGEX_RAW, 0);
}

static bool refuse_text(const sheet *self, int64_t row, int64_t index, char mark, GError **error)
{
    const char *fault = "is not a number";
    const char *cell = grid_cell(&self->cells, row, index);
    if (cell_kind_of(cell) == CELL_REAL)
        fault = mark == '.' ? "is not a number with a decimal point, as the others are"
                            : "is not a number with a decimal comma, as the others are";
    else if (is_dressed_number(cell))
        fault = "is not a plain number; save it without brackets, a sign behind, % or a currency";
    else if (sheet_holds_text(self, index) && self->id_column >= 0 &&
             first_cell_recurs(self, self->id_column) && first_cell_recurs(self, index))
        fault = "is not a number, and the ids repeat; if the table is long, with a line for each "
                "value, make it wide, with a line for each sample";
    else if (sheet_holds_text(self, index))
        fault = "is not a number; name this column with --id-column, --label-column or "
                "--drop-columns";
    else if (row == 0 && !self->has_header)
        fault = "is not a number; if this row is a header, give --header";
    else if (row == 0 && tally_of(&self->cells, row).numbers == 0)
        fault = "is not a number, and a header can have only one row";
    return sheet_refuse_cell(self, row, index, fault, error);
}

static bool refuse_vector(const sheet *self, int64_t row, int64_t index, GError **error)
{
    const char *cell = grid_cell(&self->cells, row, index);
    int64_t length = vector_length(cell);
    g_autofree char *miscount =
        g_strdup_printf("has %" PRId64 " numbers, and the first vector %" PRId64, length,
                        self->columns[index].vector_length);
    const char *fault = miscount;
    if (vector_is_shortened(cell))
        fault =
            "has \"...\" for numbers that were lost in saving; apply tolist() to each vector first";
    else if (length == 0)
        fault = "is not a vector of numbers, as others in its column are";
    return sheet_refuse_cell(self, row, index, fault, error);
}

/* How many of the matrix's columns come from this one. */
static int64_t feature_count(const sheet *self, int64_t index)
{
    const column *seen = &self->columns[index];
    return seen->role == ROLE_FEATURE && seen->view == self->view ? MAX(seen->vector_length, 1) : 0;
}

/* What is missing becomes NaN. */
static bool read_cell(const char *cell, char mark, double *values, int64_t count)
{
    if (count > 1 ? vector_parse(cell, values, count) : number_parse(cell, mark, values))
        return true;
    for (int64_t i = 0; i < count; i++)
        values[i] = NAN;
    return number_is_missing(cell) || (count > 1 && g_str_equal(cell, "[]"));
}

static bool read_numbers(const sheet *self, int64_t row, char mark, double *values, GError **error)
{
    const char *cell = grid_first_cell(&self->cells, row);
    for (int64_t i = 0; i < self->cells.width; i++, cell = grid_next_cell(cell)) {
        int64_t count = feature_count(self, i);
        if (count > 0 && !read_cell(cell, mark, values, count))
            return count > 1 ? refuse_vector(self, row, i, error)
                             : refuse_text(self, row, i, mark, error);
        while (count-- > 0)
            if (fabs(*values++) > FLT_MAX)
                return sheet_refuse_cell(self, row, i, "is infinite or too large for float32",
                                         error);
    }
    return true;
}

/* A vector's features are "name[0]", "name[1]" and so on. */
static bool name_features(sheet *self, GError **error)
{
    table *result = self->result;
    const char **next = table_allocate(result, result->matrix.columns, sizeof *next, error);
    result->features = next;
    for (int64_t i = 0; next && i < self->cells.width; i++) {
        int64_t count = feature_count(self, i);
        for (int64_t place = 0; place < count; place++) {
            const char *name = sheet_name(self, i);
            g_autofree char *item =
                count > 1 ? g_strdup_printf("%s[%" PRId64 "]", name, place) : NULL;
            *next++ = table_keep_name(result, item ? item : name);
        }
    }
    return result->features != NULL;
}

bool sheet_fill_matrix(sheet *self, GError **error)
{
    int64_t rows = self->cells.rows;
    int64_t columns = 0;
    for (int64_t i = 0; i < self->cells.width; i++)
        columns += feature_count(self, i);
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
