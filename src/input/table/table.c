#include "input/table/table.h"

#include "input/table/cells.h"

#include <inttypes.h>

table *table_new(const char *name)
{
    table *self = g_new0(table, 1);
    self->name = one_line(name);
    self->reading = g_string_new(NULL);
    self->matrix.size = sizeof self->matrix;
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->strings = g_string_chunk_new(1 << 15);
    self->notes = g_array_new(false, false, sizeof(note));
    return self;
}

void table_free(table *self)
{
    g_free(self->name);
    g_clear_error(&self->id_fault);
    g_string_free(self->reading, TRUE);
    g_ptr_array_unref(self->memory);
    g_array_unref(self->notes);
    shards_free(self->shards);
    g_string_chunk_free(self->strings);
    g_free(self);
}

bool table_hold_in_memory(table *self, GError **error)
{
    if (!table_is_streamed(self))
        return true;
    corregen_matrix *matrix = &self->matrix;
    void *values =
        table_allocate(self, matrix->rows * matrix->columns, value_size(matrix->type), error);
    matrix->values = values;
    return values && shards_read(self->shards, NULL, matrix->rows, values, error);
}

corregen_table table_describe(const table *self)
{
    return (corregen_table){.size = sizeof(corregen_table),
                            .matrix = &self->matrix,
                            .label = self->name,
                            .name = self->view_name,
                            .features = self->features,
                            .ids = self->ids,
                            .keys = self->keys,
                            .may_hold_ids = self->may_hold_ids};
}

const note *table_find_note(const table *self, const char *name)
{
    for (guint i = 0; i < self->notes->len; i++)
        if (g_str_equal(g_array_index(self->notes, note, i).name, name))
            return &g_array_index(self->notes, note, i);
    return NULL;
}

void *table_allocate(table *self, int64_t count, size_t item_size, GError **error)
{
    return table_adopt(self, allocate(count, item_size, error));
}

void *table_adopt(table *self, void *memory)
{
    if (memory)
        g_ptr_array_add(self->memory, memory);
    return memory;
}

void table_release(table *self, const void *memory)
{
    g_ptr_array_remove(self->memory, (void *)memory);
}

const char *table_keep_name(table *self, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_string_chunk_insert(self->strings, valid);
}

bool check_shape(int64_t rows, int64_t columns, GError **error)
{
    if (rows < 1 || columns < 1)
        return FAIL(error, "no data: it has %" PRId64 " rows and %" PRId64 " columns", rows,
                    columns);
    if (rows > CORREGEN_MAX_ROWS)
        return FAIL(error, "%" PRId64 " rows are over the limit of %d", rows, CORREGEN_MAX_ROWS);
    if (columns > CORREGEN_MAX_COLUMNS)
        return FAIL(error, "%" PRId64 " columns are over the limit of %d", columns,
                    CORREGEN_MAX_COLUMNS);
    return true;
}
