#include "input/mat/variables.h"

#include "input/sparse.h"

#include <sys/stat.h>

enum {
    MAX_DEFLATE_RATIO = 1032,
    FREE_CELLS = 1 << 20,
    MAX_LISTED = 20
};

/* libmatio reports to one function, without a user pointer, and may then return a success. */
static char first_complaint[160];

static void note_complaint(int level, char *message)
{
    if ((level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL)) && !first_complaint[0])
        g_strlcpy(first_complaint, message, sizeof first_complaint);
}

static element_type type_of(const matvar_t *value)
{
    static const char kinds[] = {
        [MAT_T_INT8] = 'i',   [MAT_T_INT16] = 'i',  [MAT_T_INT32] = 'i',  [MAT_T_INT64] = 'i',
        [MAT_T_UINT8] = 'u',  [MAT_T_UINT16] = 'u', [MAT_T_UINT32] = 'u', [MAT_T_UINT64] = 'u',
        [MAT_T_SINGLE] = 'f', [MAT_T_DOUBLE] = 'f',
    };
    if ((size_t)value->data_type >= sizeof kinds)
        return (element_type){0};
    return (element_type){kinds[value->data_type], Mat_SizeOf(value->data_type), false};
}

static double cell_total(const matvar_t *value)
{
    double total = 1;
    for (int i = 0; value->dims && i < value->rank; i++)
        total *= (double)value->dims[i];
    return total;
}

bool mat_is_matrix(const matvar_t *value)
{
    if (!value || value->class_type < MAT_C_SPARSE || value->class_type > MAT_C_UINT64 ||
        value->rank != 2 || value->isComplex || !value->data || cell_total(value) == 0)
        return false;
    element_type type = type_of(value);
    return element_is_real(type) &&
           (value->class_type == MAT_C_SPARSE ||
            cell_total(value) * (double)type.size <= (double)value->nbytes);
}

/* Cells and the fields of structs are both kept as an array of pointers. */
static size_t child_count(const matvar_t *value)
{
    bool is_parent = value->class_type == MAT_C_CELL || value->class_type == MAT_C_STRUCT;
    return is_parent && value->data ? value->nbytes / sizeof(matvar_t *) : 0;
}

size_t mat_cell_count(const matvar_t *value)
{
    return value && value->class_type == MAT_C_CELL ? child_count(value) : 0;
}

matvar_t *mat_cell(const matvar_t *value, size_t index)
{
    return ((matvar_t **)value->data)[index];
}

double mat_number(const matvar_t *value, size_t index)
{
    return element_at(type_of(value), value->data, index);
}

/* ---- Loading -------------------------------------------------------------------------------- */

/* How many numbers a variable, with all that is inside it, says that it has. */
static double claimed_cells(matvar_t *root)
{
    double total = 0;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, root);
    while (waiting->len > 0) {
        const matvar_t *value = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!value || value->class_type == MAT_C_SPARSE)
            continue;
        total += cell_total(value);
        for (size_t i = 0; i < child_count(value); i++)
            g_ptr_array_add(waiting, mat_cell(value, i));
    }
    return total;
}

static void clear_variable(void *variable)
{
    g_free(((mat_variable *)variable)->name);
}

GArray *mat_variables_new(void)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(mat_variable));
    g_array_set_clear_func(variables, clear_variable);
    return variables;
}

static void add_variables(mat_file *file, matvar_t *root)
{
    size_t fields = root->class_type == MAT_C_STRUCT ? Mat_VarGetNumberOfFields(root) : 0;
    if (fields == 0 || fields != child_count(root)) {
        mat_variable variable = {g_strdup(root->name), root};
        g_array_append_val(file->variables, variable);
        return;
    }
    for (size_t i = 0; i < fields; i++) {
        const char *field = Mat_VarGetStructFieldnames(root)[i];
        if (!mat_cell(root, i))
            continue;
        mat_variable variable = {g_strjoin(".", root->name, field, NULL), mat_cell(root, i)};
        g_array_append_val(file->variables, variable);
    }
}

static bool is_readable(const matvar_t *root)
{
    return root->name && root->name[0] && root->class_type >= MAT_C_CELL &&
           root->class_type <= MAT_C_UINT64 && root->class_type != MAT_C_OBJECT;
}

static bool load_variables(mat_file *file, double file_bytes, GError **error)
{
    double cells = 0;
    for (matvar_t *root; (root = Mat_VarReadNextInfo(file->handle));) {
        g_ptr_array_add(file->roots, root);
        /* MATLAB's objects draw complaints too, but the views are not among them. */
        first_complaint[0] = '\0';
        if (!is_readable(root))
            continue;
        cells += claimed_cells(root);
        if (cells > FREE_CELLS + file_bytes * MAX_DEFLATE_RATIO)
            return FAIL(error, "%.63s claims more numbers than the file can hold", root->name);
        bool is_read = Mat_VarReadDataAll(file->handle, root) == 0;
        if (is_read && !first_complaint[0])
            add_variables(file, root);
        else if (root->class_type != MAT_C_STRUCT)
            return FAIL(error, "%.63s is damaged or too large for the memory (%s)", root->name,
                        first_complaint[0] ? first_complaint : "libmatio cannot read it");
        first_complaint[0] = '\0';
    }
    return !first_complaint[0] || FAIL(error, "the file is damaged (%s)", first_complaint);
}

bool mat_file_load(mat_file *file, const char *path, GError **error)
{
    file->variables = mat_variables_new();
    file->roots = g_ptr_array_new_with_free_func((GDestroyNotify)Mat_VarFree);
    Mat_LogInitFunc("corregen", note_complaint);
    first_complaint[0] = '\0';
    struct stat status;
    file->handle = stat(path, &status) == 0 ? Mat_Open(path, MAT_ACC_RDONLY) : NULL;
    if (!file->handle)
        return FAIL(error, "the file is truncated or damaged");
    bool done = load_variables(file, (double)status.st_size, error);
    return done && (file->variables->len > 0 ||
                    FAIL(error, "the file is truncated or damaged, or holds no variables"));
}

void mat_file_clear(mat_file *file)
{
    g_array_unref(file->variables);
    g_ptr_array_unref(file->roots);
    if (file->handle)
        Mat_Close(file->handle);
}

char *mat_file_describe(const mat_file *file)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(file->variables->len, MAX_LISTED); i++) {
        const mat_variable *variable = &g_array_index(file->variables, mat_variable, i);
        const matvar_t *value = variable->value;
        g_string_append_printf(text, "%s%.63s (", i ? ", " : "", variable->name);
        for (int d = 0; value->dims && d < value->rank; d++)
            g_string_append_printf(text, "%s%zu", d ? "x" : "", value->dims[d]);
        g_string_append(text, value->class_type == MAT_C_CELL     ? " cell)"
                              : value->class_type == MAT_C_STRUCT ? " struct)"
                              : value->class_type == MAT_C_CHAR   ? " text)"
                              : value->isComplex                  ? " complex)"
                                                                  : ")");
    }
    if (file->variables->len > MAX_LISTED)
        g_string_append(text, ", ...");
    return g_string_free(text, FALSE);
}

/* ---- Conversion ----------------------------------------------------------------------------- */

static bool has_valid_indices(const mat_sparse_t *sparse, size_t rows, size_t columns)
{
    if (!sparse->jc || sparse->njc != columns + 1 || sparse->jc[0] != 0)
        return false;
    for (size_t column = 0; column < columns; column++)
        if (sparse->jc[column] > sparse->jc[column + 1])
            return false;
    size_t count = sparse->jc[columns];
    if (count > 0 && (!sparse->ir || !sparse->data || count > MIN(sparse->nir, sparse->ndata)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (sparse->ir[i] >= rows)
            return false;
    return true;
}

static bool copy_sparse(const matvar_t *value, bool transpose, table *view, GError **error)
{
    const mat_sparse_t *sparse = value->data;
    int64_t rows = (int64_t)value->dims[transpose];
    int64_t columns = (int64_t)value->dims[!transpose];
    if (!check_shape(rows, columns, error))
        return false;
    if (!has_valid_indices(sparse, value->dims[0], value->dims[1]))
        return FAIL(error, "the sparse indices are damaged");
    int64_t count = sparse->jc[value->dims[1]];
    g_autofree sparse_entry *entries = allocate(count, sizeof *entries, error);
    if (!entries)
        return false;
    element_type type = type_of(value);
    for (size_t column = 0; column < value->dims[1]; column++) {
        for (size_t i = sparse->jc[column]; i < sparse->jc[column + 1]; i++) {
            int32_t at[2] = {(int32_t)sparse->ir[i], (int32_t)column};
            entries[i] =
                (sparse_entry){at[transpose], at[!transpose], element_at(type, sparse->data, i)};
        }
    }
    return table_set_sparse(view, rows, columns, entries, count, error);
}

bool mat_move_to_table(matvar_t *value, bool transpose, table *view, GError **error)
{
    if (value->class_type == MAT_C_SPARSE)
        return copy_sparse(value, transpose, view, error);
    dense_array array = {type_of(value), value->data, (int64_t)value->dims[0],
                         (int64_t)value->dims[1], true};
    return table_set_dense(view, transpose ? dense_array_transposed(array) : array,
                           g_steal_pointer(&value->data), error);
}
