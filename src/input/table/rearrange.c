#include "input/table/rearrange.h"

#include "input/table/cells.h"
#include "input/table/sparse.h"

#include <math.h>

/* Which rows and columns of a matrix make a new one. A NULL list means all, in their order. */
typedef struct selection {
    const int64_t *row_places; /* -1 for a row that is absent */
    int64_t rows;
    const int64_t *column_places; /* -1 for one that is missing */
    int64_t columns;
} selection;

static int64_t place_of(const int64_t *places, int64_t index)
{
    return places ? places[index] : index;
}

static bool copy_dense(table *target, corregen_matrix source, selection wanted, GError **error)
{
    void *values =
        table_allocate(target, wanted.rows * wanted.columns, value_size(source.type), error);
    if (!values)
        return false;
    for (int64_t row = 0; row < wanted.rows; row++) {
        int64_t from = place_of(wanted.row_places, row);
        row_span span = span_of(&source, from);
        for (int64_t i = 0; i < wanted.columns; i++)
            set_value(source.type, values, row * wanted.columns + i,
                      from < 0 || place_of(wanted.column_places, i) < 0
                          ? NAN
                          : span_value(&source, span, place_of(wanted.column_places, i)));
    }
    corregen_matrix *matrix = &target->matrix;
    table_release(target, matrix->values);
    matrix->type = source.type;
    matrix->values = values;
    matrix->rows = wanted.rows;
    matrix->columns = matrix->row_stride = wanted.columns;
    matrix->column_stride = 1;
    return true;
}

static void add_entry(sparse_array *copy, int32_t column, double value)
{
    if (copy->starts) {
        copy->indices[copy->count] = column;
        set_value(copy->type, copy->values, copy->count, value);
    }
    copy->count++;
}

/* Counts the wanted entries, and copies them too once `copy` has its arrays. `new_places` has each
 * column's new place plus one, or 0 where it is left out. */
static void walk_entries(const corregen_matrix *source, selection wanted, const int32_t *new_places,
                         const GArray *missing, sparse_array *copy)
{
    copy->count = 0;
    for (int64_t row = 0; row < wanted.rows; row++) {
        int64_t from = place_of(wanted.row_places, row);
        row_span span = from < 0 ? (row_span){0} : span_of(source, from);
        for (int64_t i = 0; i < span.count; i++) {
            int32_t column = new_places[span_column(source, span, i)] - 1;
            if (column >= 0)
                add_entry(copy, column, span_value(source, span, i));
        }
        for (guint i = 0; i < missing->len; i++)
            add_entry(copy, g_array_index(missing, int32_t, i), NAN);
        if (copy->starts)
            copy->starts[row + 1] = copy->count;
    }
}

static bool copy_sparse(table *target, corregen_matrix source, selection wanted, GError **error)
{
    g_autofree int32_t *new_places = allocate(source.columns, sizeof *new_places, error);
    if (!new_places)
        return false;
    g_autoptr(GArray) missing = g_array_new(false, false, sizeof(int32_t));
    for (int32_t i = 0; i < wanted.columns; i++)
        if (place_of(wanted.column_places, i) < 0)
            g_array_append_val(missing, i);
        else
            new_places[place_of(wanted.column_places, i)] = i + 1;
    g_auto(sparse_array)
        copy = {.rows = wanted.rows, .columns = wanted.columns, .type = source.type};
    walk_entries(&source, wanted, new_places, missing, &copy);
    if (!sparse_array_allocate(&copy, error))
        return false;
    walk_entries(&source, wanted, new_places, missing, &copy);
    return table_take_sparse(target, &copy, error);
}

static bool copy_selection(table *target, const table *source, selection wanted, GError **error)
{
    if (!table_hold_in_memory(target, error))
        return false;
    bool is_dense = source->matrix.kind == CORREGEN_DENSE;
    return (is_dense ? copy_dense : copy_sparse)(target, source->matrix, wanted, error);
}

bool table_gather_rows(table *self, int64_t rows, GError **error)
{
    if (!self->sources)
        return true;
    uint8_t *present = table_allocate(self, rows, 1, error);
    selection wanted = {self->sources, rows, NULL, self->matrix.columns};
    if (!present || !copy_selection(self, self, wanted, error))
        return false;
    for (int64_t row = 0; row < rows; row++)
        present[row] = self->sources[row] >= 0;
    self->matrix.present = present;
    return true;
}

bool table_set_absent(table *self, int64_t rows, int64_t columns, GError **error)
{
    self->matrix = (corregen_matrix){
        sizeof self->matrix, CORREGEN_CSR, CORREGEN_FLOAT32, rows, columns, .values = NULL};
    self->matrix.row_starts = table_allocate(self, rows + 1, sizeof(int64_t), error);
    self->matrix.present = self->matrix.row_starts ? table_allocate(self, rows, 1, error) : NULL;
    return self->matrix.present != NULL;
}

bool table_pick_columns(table *target, const table *source, const int64_t *places, int64_t count,
                        GError **error)
{
    selection wanted = {NULL, source->matrix.rows, places, count};
    if (!check_shape(wanted.rows, count, error) || !copy_selection(target, source, wanted, error))
        return false;
    const char **names = source->features;
    if (!names)
        return true;
    target->features = table_allocate(target, count, sizeof *target->features, error);
    for (int64_t i = 0; target->features && i < count; i++)
        target->features[i] = table_keep_name(target, places[i] < 0 ? "" : names[places[i]]);
    return target->features != NULL;
}

void table_transpose(table *self)
{
    const table before = *self;
    self->layout.text = NULL;
    g_array_set_size(self->notes, 0);
    self->ids = before.features;
    self->features = before.ids;
    self->matrix.rows = before.matrix.columns;
    self->matrix.columns = before.matrix.rows;
    self->matrix.row_stride = before.matrix.column_stride;
    self->matrix.column_stride = before.matrix.row_stride;
}
