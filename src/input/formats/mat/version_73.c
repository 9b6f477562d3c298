/* Version 7.3 is HDF5. An array is a dataset with its dimensions reversed, a cell is a dataset of
 * references, and a struct or a sparse matrix is a group. They become libmatio's variables. */
#include "input/formats/mat/load.h"

#include "input/reader/hdf5_values.h"
#include "input/table/names.h"

enum {
    ENTRY_BYTES = 256 /* about what a cell's entry costs us */
};

typedef struct loader {
    mat_file *file;
    double budget; /* the bytes that the file could still unpack to */
    GError **error;
} loader;

/* Whether the object's MATLAB class is one of `classes`; `otherwise` if it states none. */
static bool has_class(handle object, const char *classes, bool otherwise)
{
    g_autofree char *class = hdf5_attribute_text(object, "MATLAB_class");
    return *class ? name_is_among(class, classes) : otherwise;
}

static H5T_class_t type_class(handle dataset)
{
    g_auto(handle) type = H5Dget_type(dataset);
    return H5Tget_class(type);
}

/* References may lead to one dataset many times, so all reads share a budget. */
static void *read_values(loader *self, handle dataset, handle type, size_t *count)
{
    g_auto(handle) space = H5Dget_space(dataset);
    int64_t points = H5Sget_simple_extent_npoints(space);
    size_t cost = type == H5T_STD_REF_OBJ ? ENTRY_BYTES : hdf5_stored_type(dataset).size;
    self->budget -= (double)points * (double)cost;
    if (self->budget < 0) {
        error_set(self->error, TOOL_ERROR_FAILED, "it claims more values than the file holds");
        return NULL;
    }
    *count = (size_t)points;
    return hdf5_read(dataset, type, &points, self->error);
}

/* ---- Variables ------------------------------------------------------------------------------ */

/* A variable with the dataset's shape, and with no class or data yet. */
static matvar_t *start_variable(handle object)
{
    hsize_t sizes[H5S_MAX_RANK];
    g_auto(handle) space = H5Dget_space(object);
    int rank = H5Sget_simple_extent_dims(space, sizes, NULL);
    matvar_t *value = Mat_VarCalloc();
    if (!value)
        g_error("out of memory");
    value->rank = MAX(rank, 2);
    value->dims = g_new(size_t, value->rank);
    for (int i = 0; i < value->rank; i++)
        value->dims[i] = i < rank ? sizes[rank - 1 - i] : 1;
    return value;
}

typedef struct memory_form {
    enum matio_classes class;
    enum matio_types type;
    handle hdf5_type;
} memory_form;

/* Integers of 64 bits stay so, since they may be labels that a double would merge. */
static memory_form form_of(handle dataset)
{
    element_type stored = hdf5_stored_type(dataset);
    if (has_class(dataset, "char", false))
        return stored.size > 2 ? (memory_form){MAT_C_CHAR, MAT_T_UINT32, H5T_NATIVE_UINT32}
                               : (memory_form){MAT_C_CHAR, MAT_T_UINT16, H5T_NATIVE_UINT16};
    if (element_fits_float(stored))
        return (memory_form){MAT_C_SINGLE, MAT_T_SINGLE, H5T_NATIVE_FLOAT};
    if (stored.kind == 'f')
        return (memory_form){MAT_C_DOUBLE, MAT_T_DOUBLE, H5T_NATIVE_DOUBLE};
    return stored.kind == 'u' ? (memory_form){MAT_C_UINT64, MAT_T_UINT64, H5T_NATIVE_UINT64}
                              : (memory_form){MAT_C_INT64, MAT_T_INT64, H5T_NATIVE_INT64};
}

static bool fill_dense(loader *self, handle dataset, matvar_t *value)
{
    memory_form form = form_of(dataset);
    size_t count = 0;
    value->data = read_values(self, dataset, form.hdf5_type, &count);
    value->class_type = form.class;
    value->data_type = form.type;
    value->data_size = (int)H5Tget_size(form.hdf5_type);
    value->nbytes = count * H5Tget_size(form.hdf5_type);
    return value->data != NULL;
}

/* A matrix without entries has no `ir` and no `data`. */
static bool read_member(loader *self, handle group, const char *name, handle type, void **values,
                        mat_uint32_t *count)
{
    g_auto(handle) member = H5Dopen2(group, name, H5P_DEFAULT);
    size_t points = 0;
    if (member >= 0)
        *values = read_values(self, member, type, &points);
    *count = (mat_uint32_t)points;
    return member < 0 || *values;
}

static bool fill_sparse(loader *self, handle group, matvar_t *value)
{
    g_auto(handle) numbers = H5Dopen2(group, "data", H5P_DEFAULT);
    int64_t rows = 0;
    value->isComplex = type_class(numbers) == H5T_COMPOUND;
    if (value->isComplex || !hdf5_attribute_numbers(group, "MATLAB_sparse", &rows, 1))
        return true;
    mat_sparse_t *sparse = g_new0(mat_sparse_t, 1);
    value->data = sparse;
    value->class_type = MAT_C_SPARSE;
    value->data_type = MAT_T_DOUBLE;
    void *starts = NULL;
    void *indices = NULL;
    bool done = read_member(self, group, "jc", H5T_NATIVE_UINT32, &starts, &sparse->njc) &&
                read_member(self, group, "ir", H5T_NATIVE_UINT32, &indices, &sparse->nir) &&
                read_member(self, group, "data", H5T_NATIVE_DOUBLE, &sparse->data, &sparse->ndata);
    sparse->jc = starts;
    sparse->ir = indices;
    value->dims[0] = (size_t)MAX(rows, 0);
    value->dims[1] = MAX(sparse->njc, 1) - 1;
    return done;
}

/* Anything but real numbers or text stays without data, and so is ignored. */
static bool fill_array(loader *self, handle object, matvar_t *value)
{
    if (hdf5_is_group(object))
        return fill_sparse(self, object, value);
    H5T_class_t stored = type_class(object);
    value->isComplex = stored == H5T_COMPOUND;
    bool is_plain = has_class(object,
                              "double single logical char int8 int16 int32 int64 uint8 "
                              "uint16 uint32 uint64",
                              true);
    return !is_plain || (stored != H5T_FLOAT && stored != H5T_INTEGER) ||
           hdf5_has_attribute(object, "MATLAB_empty") || fill_dense(self, object, value);
}

static bool fill_cell(loader *self, handle dataset, matvar_t *value)
{
    size_t count = 0;
    g_autofree hobj_ref_t *references = read_values(self, dataset, H5T_STD_REF_OBJ, &count);
    matvar_t **entries =
        references ? allocate((int64_t)count, sizeof(matvar_t *), self->error) : NULL;
    if (!entries)
        return false;
    value->class_type = MAT_C_CELL;
    value->data_type = MAT_T_CELL;
    value->data = entries;
    value->nbytes = count * sizeof(matvar_t *);
    for (size_t i = 0; i < count; i++) {
        g_auto(handle) entry = H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &references[i]);
        if (entry < 0)
            continue;
        entries[i] = start_variable(entry);
        if (!fill_array(self, entry, entries[i]))
            return false;
    }
    return true;
}

static bool add_variable(loader *self, handle object, const char *name)
{
    matvar_t *value = start_variable(object);
    g_ptr_array_add(self->file->roots, value);
    mat_variables_add(self->file->variables, g_strdup(name), value);
    bool is_cell = type_class(object) == H5T_REFERENCE;
    return (is_cell ? fill_cell : fill_array)(self, object, value) ||
           FAIL_WITHIN(self->error, name);
}

/* HDF5 sorts a group's members, so MATLAB lists a struct's fields in an attribute. */
static bool add_fields(loader *self, handle group, const char *parent)
{
    g_auto(GStrv) names = hdf5_members(group, ".", "MATLAB_fields");
    for (char **name = names; *name; name++) {
        g_auto(handle) field = H5Oopen(group, *name, H5P_DEFAULT);
        g_autofree char *full_name = g_strjoin(".", parent, *name, NULL);
        if (field >= 0 && !add_variable(self, field, full_name))
            return false;
    }
    return true;
}

bool mat_load_version_73(mat_file *variables, const input_file *file, GError **error)
{
    g_auto(handle) root = hdf5_open(file, error);
    if (root < 0)
        return false;
    loader self = {variables, (double)file->plain_size * MAX_DEFLATE_RATIO, error};
    g_auto(GStrv) names = hdf5_members(root, ".", NULL);
    for (char **name = names; *name; name++) {
        /* Names that start with # are MATLAB's own. */
        if (**name == '#')
            continue;
        g_auto(handle) object = hdf5_member(root, *name, error);
        bool is_struct = hdf5_is_group(object) && !hdf5_has_attribute(object, "MATLAB_sparse");
        if (object < 0 || !(is_struct ? add_fields : add_variable)(&self, object, *name))
            return false;
    }
    return true;
}
