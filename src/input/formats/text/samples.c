/* Turns a sheet's rows into a table's ids, labels and notes. */
#include "input/formats/text/sheet.h"
#include "input/table/labels.h"
#include "input/table/names.h"

#include <inttypes.h>

/* ---- Ids and labels ------------------------------------------------------------------------- */

static bool check_text(const sheet *self, int64_t row, int64_t index, const char *cell,
                       GError **error)
{
    return g_utf8_validate(cell, -1, NULL) ||
           sheet_refuse_cell(self, row, index,
                             "is not UTF-8; give the encoding, such as --encoding windows-1252",
                             error);
}

static bool refuse_duplicate(const sheet *self, int64_t row, int64_t earlier, GError **error)
{
    g_autofree char *place = sheet_describe_cell(self, earlier, self->id_column);
    g_autofree char *fault = g_strdup_printf(
        "is a duplicate id, first seen at %s; if these are no ids, use --id-column, "
        "--label-column or --drop-columns, and if the table is long, make it wide",
        place);
    return sheet_refuse_cell(self, row, self->id_column, fault, error);
}

/* An empty or a duplicate id is only noted, as these may yet prove to be the names of genes. */
static bool fill_ids(sheet *self, GError **error)
{
    table *result = self->result;
    result->ids = table_allocate(result, self->cells.rows, sizeof *result->ids, error);
    if (!result->ids)
        return false;
    if (self->has_header)
        result->id_heading = table_keep_name(result, sheet_name(self, self->id_column));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t row = 0; row < self->cells.rows; row++) {
        const char *cell = grid_cell(&self->cells, row, self->id_column);
        if (!check_text(self, row, self->id_column, cell, error))
            return false;
        const char **earlier = g_hash_table_lookup(seen, cell);
        if (!*cell && !result->id_fault)
            sheet_refuse_cell(self, row, self->id_column, "is an empty id", &result->id_fault);
        if (earlier && !result->id_fault)
            refuse_duplicate(self, row, earlier - result->ids, &result->id_fault);
        result->ids[row] = g_string_chunk_insert(result->strings, cell);
        g_hash_table_insert(seen, (void *)cell, &result->ids[row]);
    }
    return true;
}

static bool fill_labels(sheet *self, int64_t index, GError **error)
{
    if (!table_start_labels(self->result, self->cells.rows, error))
        return false;
    for (int64_t row = 0; row < self->cells.rows; row++) {
        const char *cell = grid_cell(&self->cells, row, index);
        if (!check_text(self, row, index, cell, error) ||
            !table_set_label(self->result, row, cell, error))
            return false;
    }
    return true;
}

static bool fill_note(sheet *self, int64_t index, GError **error)
{
    table *result = self->result;
    g_autofree char *place = g_strdup_printf("column %" PRId64, index);
    note added = {table_keep_name(result, self->has_header ? sheet_name(self, index) : place),
                  table_allocate(result, self->cells.rows, sizeof *added.cells, error), index};
    for (int64_t row = 0; added.cells && row < self->cells.rows; row++)
        added.cells[row] = table_keep_name(result, grid_cell(&self->cells, row, index));
    g_array_append_val(result->notes, added);
    return added.cells != NULL;
}

static bool fill_columns_about_samples(sheet *self, GError **error)
{
    self->result->matrix.rows = self->cells.rows;
    for (int64_t i = 0; i < self->cells.width; i++)
        if (self->columns[i].role == ROLE_NOTE && i != self->batch_column &&
            !fill_note(self, i, error))
            return false;
    if (self->batch_column >= 0 && !fill_labels(self, self->batch_column, error))
        return false;
    table_take_labels_as_batches(self->result);
    return self->label_column < 0 || fill_labels(self, self->label_column, error);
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
void sheet_drop_rows_without_sample(sheet *self)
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

bool sheet_fill_samples(sheet *self, GError **error)
{
    return (self->id_column >= 0 ? fill_ids(self, error) : mark_blank_rows(self, error)) &&
           (self->view > 0 || fill_columns_about_samples(self, error));
}
