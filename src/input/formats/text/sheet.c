#include "input/formats/text/sheet.h"

#include "input/formats/text/vector.h"

#include <inttypes.h>

bool sheet_survey(sheet *self, GError **error)
{
    const grid *cells = &self->cells;
    if (!check_shape(cells->rows, cells->width, error))
        return false;
    self->columns = allocate(cells->width, sizeof *self->columns, error);
    if (!self->columns)
        return false;
    for (int64_t row = 0; row < cells->rows; row++) {
        if (grid_is_blank(cells, row))
            continue;
        const char *cell = grid_first_cell(cells, row);
        for (int64_t i = 0; i < cells->width; i++, cell = grid_next_cell(cell)) {
            column *seen = &self->columns[i];
            if (seen->vector_length == 0)
                seen->vector_length = vector_length(cell);
            if (!seen->top) {
                seen->top = cell;
                seen->is_empty = !*cell;
                continue;
            }
            seen->kinds[cell_kind_of(cell)]++;
            seen->top_recurs = seen->top_recurs || g_str_equal(cell, seen->top);
            seen->is_empty = seen->is_empty && !*cell;
        }
    }
    return true;
}

const char *sheet_name(const sheet *self, int64_t index)
{
    const char *name = self->columns[index].top;
    /* NumPy's savetxt writes the header as a comment. */
    if (index == 0 && g_str_has_prefix(name, "# "))
        name += 2;
    return self->has_header ? name : NULL;
}

/* A few words among numbers are mistakes, and a few numbers among words are words. */
bool sheet_holds_text(const sheet *self, int64_t index)
{
    const int64_t *kinds = self->columns[index].kinds;
    int64_t lead = kinds[CELL_TEXT] - kinds[CELL_WHOLE] - kinds[CELL_REAL];
    if (!self->has_header) {
        cell_kind top = cell_kind_of(self->columns[index].top);
        lead += top == CELL_TEXT ? 1 : -(top != CELL_MISSING);
    }
    return lead > 0;
}

int64_t sheet_count_features(const sheet *self)
{
    int64_t count = 0;
    for (int64_t i = 0; i < self->cells.width; i++)
        count += self->columns[i].role == ROLE_FEATURE;
    return count;
}

static char *describe(const sheet *self, int64_t number, int64_t index)
{
    const char *name = sheet_name(self, index);
    if (name && *name)
        return g_strdup_printf("column %" PRId64 " (from 0, \"%.40s\")", number, name);
    return g_strdup_printf("column %" PRId64 " (from 0)", number);
}

char *sheet_describe_column(const sheet *self, int64_t index)
{
    return describe(self, index, index);
}

char *sheet_describe_cell(const sheet *self, int64_t row, int64_t index)
{
    const int64_t *lines = self->cells.column_lines;
    g_autofree char *place = describe(self, lines ? row + self->has_header : index, index);
    return g_strdup_printf("line %" PRId64 ", %s",
                           lines ? lines[index] : self->cells.records[row].line, place);
}

bool sheet_refuse_cell(const sheet *self, int64_t row, int64_t index, const char *fault,
                       GError **error)
{
    g_autofree char *place = sheet_describe_cell(self, row, index);
    return FAIL(error, "%s: \"%.40s\" %s", place, grid_cell(&self->cells, row, index), fault);
}
