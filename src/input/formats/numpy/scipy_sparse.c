#include "input/formats/numpy/scipy_sparse.h"

#include "input/table/cells.h"
#include "input/table/sparse.h"

#include <inttypes.h>

typedef struct saved_matrix {
    const GPtrArray *members;
    const npy_array *data;
    int64_t rows;
    int64_t columns;
    bool transpose;
    buffer entries; /* of sparse_entry, for the forms that are not compressed lines */
} saved_matrix;

static bool refuse_indices(GError **error)
{
    return FAIL(error, "the sparse indices are damaged: they do not fit the shape and the data");
}

/* NULL and an error unless there is such a vector of integers. */
static const npy_array *find_indices(const GPtrArray *members, const char *name, GError **error)
{
    const npz_member *member = npz_find(members, name);
    if (member && member->array.rank == 1 &&
        (member->array.type.kind == 'i' || member->array.type.kind == 'u'))
        return &member->array;
    error_set(error, TOOL_ERROR_FAILED, "the sparse matrix lacks its integers \"%s\"", name);
    return NULL;
}

/* Beyond 2^53 no index is right, and the bound keeps sums of them from overflowing. */
static int64_t index_at(const npy_array *indices, int64_t place)
{
    double index = npy_number(indices, place, 0, 0);
    return (int64_t)CLAMP(index, -0x1p53, 0x1p53);
}

/* ---- CSR and CSC ---------------------------------------------------------------------------- */

static bool read_lines(const saved_matrix *self, bool column_major, table *view, GError **error)
{
    const npy_array *indices = find_indices(self->members, "indices", error);
    const npy_array *starts = indices ? find_indices(self->members, "indptr", error) : NULL;
    if (!starts)
        return false;
    if (indices->count != self->data->count)
        return refuse_indices(error);
    g_auto(sparse_array) array = {.rows = self->rows,
                                  .columns = self->columns,
                                  .column_major = column_major,
                                  .start_count = starts->count,
                                  .count = indices->count};
    dense_array values = {self->data->type, self->data->elements, array.count, 1, false};
    if (!(array.starts = allocate(array.start_count, sizeof *array.starts, error)) ||
        !(array.indices = allocate(array.count, sizeof *array.indices, error)) ||
        !(array.values = dense_array_convert(values, &array.type, error)))
        return false;
    for (int64_t i = 0; i < array.start_count; i++)
        array.starts[i] = index_at(starts, i);
    for (int64_t i = 0; i < array.count; i++) {
        int64_t index = index_at(indices, i);
        array.indices[i] = (int32_t)CLAMP(index, -1, INT32_MAX);
    }
    if (self->transpose)
        sparse_array_transpose(&array);
    return table_set_sparse(view, &array, error);
}

/* ---- The other forms, entry by entry -------------------------------------------------------- */

static bool add_entry(saved_matrix *self, int64_t row, int64_t column, double value, GError **error)
{
    if (row < 0 || row >= self->rows || column < 0 || column >= self->columns)
        return refuse_indices(error);
    int32_t at[2] = {(int32_t)row, (int32_t)column};
    sparse_entry entry = {at[self->transpose], at[!self->transpose], value};
    return value == 0 || buffer_append(&self->entries, &entry, sizeof entry, error);
}

static bool list_coordinates(saved_matrix *self, GError **error)
{
    const npy_array *rows = find_indices(self->members, "row", error);
    const npy_array *columns = rows ? find_indices(self->members, "col", error) : NULL;
    if (!columns)
        return false;
    if (rows->count != self->data->sizes[0] || columns->count != rows->count)
        return refuse_indices(error);
    for (int64_t i = 0; i < rows->count; i++)
        if (!add_entry(self, index_at(rows, i), index_at(columns, i),
                       npy_number(self->data, i, 0, 0), error))
            return false;
    return true;
}

/* A diagonal's values lie under their columns, and those outside the matrix are padding. */
static bool list_diagonals(saved_matrix *self, GError **error)
{
    const npy_array *offsets = find_indices(self->members, "offsets", error);
    if (!offsets)
        return false;
    if (offsets->count != self->data->sizes[0])
        return refuse_indices(error);
    for (int64_t i = 0; i < offsets->count; i++) {
        int64_t offset = index_at(offsets, i);
        int64_t end = MIN(MIN(self->columns, self->data->sizes[1]), self->rows + offset);
        for (int64_t column = MAX(offset, 0); column < end; column++)
            if (!add_entry(self, column - offset, column, npy_number(self->data, i, column, 0),
                           error))
                return false;
    }
    return true;
}

static bool list_block(saved_matrix *self, int64_t block, int64_t line, int64_t place,
                       GError **error)
{
    int64_t height = self->data->sizes[1];
    int64_t width = self->data->sizes[2];
    if (place < 0 || place >= self->columns / width)
        return refuse_indices(error);
    for (int64_t i = 0; i < height; i++)
        for (int64_t j = 0; j < width; j++)
            if (!add_entry(self, line * height + i, place * width + j,
                           npy_number(self->data, block, i, j), error))
                return false;
    return true;
}

/* CSR whose entries are dense blocks. */
static bool list_blocks(saved_matrix *self, GError **error)
{
    const npy_array *indices = find_indices(self->members, "indices", error);
    const npy_array *starts = indices ? find_indices(self->members, "indptr", error) : NULL;
    if (!starts)
        return false;
    const int64_t *sizes = self->data->sizes;
    if (indices->count != sizes[0] || sizes[1] == 0 || sizes[2] == 0 ||
        starts->count != self->rows / sizes[1] + 1 || index_at(starts, 0) != 0)
        return refuse_indices(error);
    for (int64_t line = 0; line + 1 < starts->count; line++) {
        int64_t end = index_at(starts, line + 1);
        if (end < index_at(starts, line) || end > indices->count)
            return refuse_indices(error);
        for (int64_t block = index_at(starts, line); block < end; block++)
            if (!list_block(self, block, line, index_at(indices, block), error))
                return false;
    }
    return true;
}

/* ---- The whole ------------------------------------------------------------------------------ */

static bool read_form(saved_matrix *self, const char *form, table *view, GError **error)
{
    static const struct {
        const char *name;
        int data_rank;
        bool (*list_entries)(saved_matrix *self, GError **error);
    } forms[] = {{"csr", 1, NULL},
                 {"csc", 1, NULL},
                 {"coo", 1, list_coordinates},
                 {"dia", 2, list_diagonals},
                 {"bsr", 3, list_blocks}};
    size_t i = 0;
    while (!g_str_equal(forms[i].name, form))
        if (++i == G_N_ELEMENTS(forms))
            return FAIL(error, "the sparse format \"%.20s\" is unknown", form);
    if (self->data->rank != forms[i].data_rank)
        return refuse_indices(error);
    if (!forms[i].list_entries)
        return read_lines(self, g_str_equal(form, "csc"), view, error);
    int64_t shape[2] = {self->rows, self->columns};
    int64_t rows = shape[self->transpose];
    int64_t columns = shape[!self->transpose];
    return check_shape(rows, columns, error) && forms[i].list_entries(self, error) &&
           table_set_entries(view, rows, columns, (sparse_entry *)(void *)self->entries.data,
                             (int64_t)(self->entries.size / sizeof(sparse_entry)), error);
}

/* Repeated entries were added as numbers, but two truths make one. */
static void clamp_to_truths(table *view)
{
    const corregen_matrix *matrix = &view->matrix;
    for (int64_t i = 0; i < matrix->row_starts[matrix->rows]; i++)
        set_value(matrix->type, (void *)matrix->values, i,
                  value_at(matrix->type, matrix->values, i) != 0);
}

bool scipy_sparse_is_in(const GPtrArray *members)
{
    const npz_member *format = npz_find(members, "format");
    return format && format->array.count == 1 && npy_is_text(format->array.type) &&
           npz_find(members, "shape");
}

bool scipy_sparse_read(const GPtrArray *members, bool transpose, table *view, GError **error)
{
    const npy_array *shape = find_indices(members, "shape", error);
    if (!shape)
        return false;
    if (shape->count != 2)
        return FAIL(error, "the sparse array has %" PRId64 " dimensions, and not two",
                    shape->count);
    const npz_member *data = npz_find(members, "data");
    if (!data || npy_is_text(data->array.type))
        return FAIL(error, "the sparse matrix has no \"data\" of real numbers");
    saved_matrix self = {members,   &data->array, index_at(shape, 0), index_at(shape, 1),
                         transpose, {0}};
    g_auto(GStrv) form = npy_texts(&npz_find(members, "format")->array, error);
    bool done = form && read_form(&self, form[0], view, error);
    buffer_clear(&self.entries);
    if (done && data->array.type.kind == 'b')
        clamp_to_truths(view);
    return done;
}
