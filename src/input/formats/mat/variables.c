#include "input/formats/mat/variables.h"

#include "input/table/dense.h"
#include "input/table/sparse.h"

enum {
    MAX_LISTED = 20,
    MAX_LISTED_ENTRIES = 6
};

element_type mat_element_type(const matvar_t *value)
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
    element_type type = mat_element_type(value);
    return element_is_real(type) &&
           (value->class_type == MAT_C_SPARSE ||
            cell_total(value) * (double)type.size <= (double)value->nbytes);
}

size_t mat_cell_count(const matvar_t *value)
{
    return value && value->class_type == MAT_C_CELL && value->data
               ? value->nbytes / sizeof(matvar_t *)
               : 0;
}

matvar_t *mat_cell(const matvar_t *value, size_t index)
{
    return ((matvar_t **)value->data)[index];
}

double mat_number(const matvar_t *value, size_t index)
{
    return element_at(mat_element_type(value), value->data, index);
}

/* ---- The file ------------------------------------------------------------------------------- */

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

void mat_variables_add(GArray *variables, char *name, matvar_t *value)
{
    mat_variable variable = {name, value};
    g_array_append_val(variables, variable);
}

void mat_file_init(mat_file *file)
{
    file->variables = mat_variables_new();
    file->unreadable = g_ptr_array_new_with_free_func(g_free);
    file->roots = g_ptr_array_new_with_free_func((GDestroyNotify)Mat_VarFree);
}

void mat_file_clear(mat_file *file)
{
    g_array_unref(file->variables);
    g_ptr_array_unref(file->unreadable);
    g_ptr_array_unref(file->roots);
}

static void append_shape(GString *text, const matvar_t *value)
{
    for (int i = 0; value->dims && i < value->rank; i++)
        g_string_append_printf(text, "%s%zu", i ? "x" : "", value->dims[i]);
    if (value->class_type == MAT_C_CELL)
        g_string_append(text, " cell");
    else if (value->class_type == MAT_C_CHAR)
        g_string_append(text, " text");
    else if (!mat_is_matrix(value))
        g_string_append(text, " unusable");
}

char *mat_file_describe(const mat_file *file)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(file->variables->len, MAX_LISTED); i++) {
        const mat_variable *variable = &g_array_index(file->variables, mat_variable, i);
        const matvar_t *value = variable->value;
        g_string_append_printf(text, "%s%.63s (", i ? ", " : "", variable->name);
        append_shape(text, value);
        for (size_t j = 0; j < mat_cell_count(value) && j < MAX_LISTED_ENTRIES &&
                           mat_is_matrix(mat_cell(value, j));
             j++) {
            g_string_append(text, j ? ", " : ": ");
            append_shape(text, mat_cell(value, j));
        }
        g_string_append_c(text, ')');
    }
    if (file->variables->len > MAX_LISTED)
        g_string_append(text, ", ...");
    return g_string_free(text, FALSE);
}

/* ---- Conversion ----------------------------------------------------------------------------- */

static bool copy_sparse(const matvar_t *value, bool transpose, table *view, GError **error)
{
    const mat_sparse_t *sparse = value->data;
    if (!sparse->jc || sparse->njc != value->dims[1] + 1)
        return FAIL(error, "the sparse indices are damaged");
    int64_t count = sparse->ir && sparse->data ? MIN(sparse->nir, sparse->ndata) : 0;
    g_auto(sparse_array) array = {
        .rows = (int64_t)value->dims[0],
        .columns = (int64_t)value->dims[1],
        .column_major = true,
        .type = CORREGEN_FLOAT64,
        .count = count,
    };
    if (!sparse_array_allocate(&array, error))
        return false;
    for (int64_t i = 0; i < array.start_count; i++)
        array.starts[i] = sparse->jc[i];
    element_type type = mat_element_type(value);
    for (int64_t i = 0; i < count && i < array.starts[array.columns]; i++) {
        array.indices[i] = (int32_t)sparse->ir[i];
        ((double *)array.values)[i] = element_at(type, sparse->data, (size_t)i);
    }
    if (transpose)
        sparse_array_transpose(&array);
    return table_set_sparse(view, &array, error);
}

bool mat_move_to_table(matvar_t *value, bool transpose, table *view, GError **error)
{
    if (value->class_type == MAT_C_SPARSE)
        return copy_sparse(value, transpose, view, error);
    dense_array array = {mat_element_type(value), value->data, (int64_t)value->dims[0],
                         (int64_t)value->dims[1], true};
    return table_set_dense(view, transpose ? dense_array_transposed(array) : array,
                           g_steal_pointer(&value->data), error);
}
