#include "repair/pair_list.h"

#include "files/names.h"
#include "input/formats/text/delimited.h"

static const char *const HEADINGS[PAIR_COLUMNS] = {"id",      "view",     "partner",
                                                   "finding", "at_fault", "change_group"};

static bool find_columns(pair_list *self, GError **error)
{
    for (int column = 0; column < PAIR_COLUMNS; column++) {
        self->places[column] = -1;
        for (int64_t i = 0; self->cells.rows > 0 && i < self->cells.records[0].fields; i++)
            if (g_ascii_strcasecmp(grid_cell(&self->cells, 0, i), HEADINGS[column]) == 0)
                self->places[column] = i;
        if (self->places[column] < 0 && column < PAIR_FINDING)
            return FAIL(error, "its first line names no column \"%s\"", HEADINGS[column]);
    }
    return true;
}

bool pair_list_read(pair_list *self, const char *path, GError **error)
{
    return (delimited_read_cells(path, &self->cells, error) && find_columns(self, error)) ||
           FAIL_WITHIN(error, path);
}

void pair_list_clear(pair_list *self)
{
    grid_clear(&self->cells);
}

const char *pair_list_text(const pair_list *self, int64_t row, pair_column column)
{
    const int64_t place = self->places[column];
    return place >= 0 && place < self->cells.records[row].fields
               ? grid_cell(&self->cells, row, place)
               : "";
}

/* pandas writes whole numbers as 7.0 in a column with gaps. */
static int64_t number_of(const char *text, int64_t most)
{
    char *end = NULL;
    const double number = g_ascii_strtod(text, &end);
    return *text && !*end && number >= 0 && number <= (double)most &&
                   number == (double)(int64_t)number
               ? (int64_t)number
               : -1;
}

int64_t pair_list_number(const pair_list *self, int64_t row, pair_column column, int64_t most)
{
    return number_of(pair_list_text(self, row, column), most);
}

bool id_index_init(id_index *self, const dataset *data, GError **error)
{
    *self = (id_index){data, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (int64_t row = 0; data->ids && row < data->rows; row++)
        if (!g_hash_table_insert(self->rows, guard_name(data->ids[row]), (void *)&data->ids[row]))
            return FAIL(
                error, "the id \"%.40s\" comes twice, so the results cannot tell its samples apart",
                data->ids[row]);
    return true;
}

void id_index_clear(id_index *self)
{
    g_clear_pointer(&self->rows, g_hash_table_unref);
}

int64_t id_index_find(const id_index *self, const char *text)
{
    if (!self->data->ids)
        return number_of(text, self->data->rows - 1);
    const char **found = g_hash_table_lookup(self->rows, text);
    g_autofree char *guarded = found ? NULL : guard_name(text);
    found = found ? found : g_hash_table_lookup(self->rows, guarded);
    return found ? found - self->data->ids : -1;
}
