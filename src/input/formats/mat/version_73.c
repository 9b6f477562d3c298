/* Version 7.3 is HDF5. An array is a dataset with its dimensions reversed, a cell is a dataset of
 * references, and a struct or a sparse matrix is a group. They become libmatio's variables. */
#include "input/formats/mat/load.h"

#include "input/table/elements.h"
#include "input/table/names.h"

#include <hdf5.h>

enum {
    MAX_DEFLATE_RATIO = 1032,
    FREE_BYTES = 1 << 16,
    ENTRY_BYTES = 256, /* about what a cell's entry costs us */
    MAX_NAME_BYTES = 256
};

typedef struct loader {
    mat_file *file;
    double budget; /* the bytes that the file could still unpack to */
    GError **error;
} loader;

typedef hid_t handle;

static void close_handle(handle id)
{
    H5Idec_ref(id);
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(handle, close_handle, H5I_INVALID_HID)

/* ---- Attributes and datasets ---------------------------------------------------------------- */

static bool has_attribute(hid_t object, const char *name)
{
    return H5Aexists(object, name) > 0;
}

/* Reads an attribute of one value. */
static bool read_attribute(hid_t object, const char *name, hid_t type, void *value)
{
    g_auto(handle) attribute = H5Aopen(object, name, H5P_DEFAULT);
    g_auto(handle) space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
}

/* Whether the object's MATLAB class is one of `classes`; `otherwise` if it states none. */
static bool has_class(hid_t object, const char *classes, bool otherwise)
{
    char class[32] = "";
    g_auto(handle) type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, sizeof class);
    return read_attribute(object, "MATLAB_class", type, class) ? name_is_among(class, classes)
                                                               : otherwise;
}

static H5T_class_t type_class(hid_t dataset)
{
    g_auto(handle) type = H5Dget_type(dataset);
    return H5Tget_class(type);
}

static size_t stored_size(hid_t dataset)
{
    g_auto(handle) type = H5Dget_type(dataset);
    return H5Tget_size(type);
}

/* All the values, converted to `type`, or NULL and an error. */
static void *read_values(loader *self, hid_t dataset, hid_t type, size_t *count)
{
    g_auto(handle) space = H5Dget_space(dataset);
    hssize_t points = H5Sget_simple_extent_npoints(space);
    double bytes = (double)points * (double)stored_size(dataset);
    self->budget -= type == H5T_STD_REF_OBJ ? (double)points * ENTRY_BYTES : bytes;
    if (points < 0 || self->budget < 0 ||
        bytes > FREE_BYTES + (double)H5Dget_storage_size(dataset) * MAX_DEFLATE_RATIO) {
        error_set(self->error, TOOL_ERROR_FAILED, "it claims more values than the file holds");
        return NULL;
    }
    g_autofree void *values = allocate(points, H5Tget_size(type), self->error);
    if (values && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) {
        error_set(self->error, TOOL_ERROR_FAILED, "its values are damaged");
        return NULL;
    }
    *count = (size_t)points;
    return g_steal_pointer(&values);
}

/* ---- Variables ------------------------------------------------------------------------------ */

/* A variable with the dataset's shape, and with no class or data yet. */
static matvar_t *start_variable(hid_t object)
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

static bool fill_dense(loader *self, hid_t dataset, matvar_t *value)
{
    bool is_text = has_class(dataset, "char", false);
    element_type stored = {type_class(dataset) == H5T_FLOAT ? 'f' : 'i', stored_size(dataset),
                           false};
    bool is_single = element_fits_float(stored);
    hid_t type = is_text ? H5T_NATIVE_UINT16 : is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    size_t count = 0;
    value->data = read_values(self, dataset, type, &count);
    value->class_type = is_text ? MAT_C_CHAR : is_single ? MAT_C_SINGLE : MAT_C_DOUBLE;
    value->data_type = is_text ? MAT_T_UINT16 : is_single ? MAT_T_SINGLE : MAT_T_DOUBLE;
    value->data_size = (int)H5Tget_size(type);
    value->nbytes = count * H5Tget_size(type);
    return value->data != NULL;
}

/* A matrix without entries has no `ir` and no `data`. */
static bool read_member(loader *self, hid_t group, const char *name, hid_t type, void **values,
                        mat_uint32_t *count)
{
    g_auto(handle) member = H5Dopen2(group, name, H5P_DEFAULT);
    size_t points = 0;
    if (member >= 0)
        *values = read_values(self, member, type, &points);
    *count = (mat_uint32_t)points;
    return member < 0 || *values;
}

static bool fill_sparse(loader *self, hid_t group, matvar_t *value)
{
    g_auto(handle) numbers = H5Dopen2(group, "data", H5P_DEFAULT);
    uint64_t rows = 0;
    value->isComplex = type_class(numbers) == H5T_COMPOUND;
    if (value->isComplex || !read_attribute(group, "MATLAB_sparse", H5T_NATIVE_UINT64, &rows))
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
    value->dims[0] = rows;
    value->dims[1] = MAX(sparse->njc, 1) - 1;
    return done;
}

/* Anything but real numbers or text stays without data, and so is ignored. */
static bool fill_array(loader *self, hid_t object, matvar_t *value)
{
    if (H5Iget_type(object) == H5I_GROUP)
        return fill_sparse(self, object, value);
    H5T_class_t stored = type_class(object);
    value->isComplex = stored == H5T_COMPOUND;
    bool is_plain = has_class(object,
                              "double single logical char int8 int16 int32 int64 uint8 "
                              "uint16 uint32 uint64",
                              true);
    return !is_plain || (stored != H5T_FLOAT && stored != H5T_INTEGER) ||
           has_attribute(object, "MATLAB_empty") || fill_dense(self, object, value);
}

static bool fill_cell(loader *self, hid_t dataset, matvar_t *value)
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

static bool add_variable(loader *self, hid_t object, const char *name)
{
    matvar_t *value = start_variable(object);
    g_ptr_array_add(self->file->roots, value);
    mat_variables_add(self->file->variables, g_strdup(name), value);
    if (type_class(object) == H5T_REFERENCE ? fill_cell(self, object, value)
                                            : fill_array(self, object, value))
        return true;
    g_autofree char *line = one_line(name);
    g_prefix_error(self->error, "%s: ", line);
    return false;
}

/* Names that start with # are MATLAB's own. */
static GPtrArray *list_members(hid_t group)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    char name[MAX_NAME_BYTES];
    for (hsize_t i = 0; H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, i, name,
                                           sizeof name, H5P_DEFAULT) > 0;
         i++)
        if (name[0] != '#')
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

static bool add_fields(loader *self, hid_t group, const char *parent)
{
    g_autoptr(GPtrArray) names = list_members(group);
    for (guint i = 0; i < names->len; i++) {
        g_auto(handle) field = H5Oopen(group, names->pdata[i], H5P_DEFAULT);
        g_autofree char *name = g_strjoin(".", parent, names->pdata[i], NULL);
        if (field >= 0 && !add_variable(self, field, name))
            return false;
    }
    return true;
}

bool mat_load_version_73(mat_file *file, const char *path, GError **error)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    g_auto(handle) root = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    hsize_t bytes = 0;
    if (root < 0 || H5Fget_filesize(root, &bytes) < 0)
        return FAIL(error, "the file is truncated, damaged or still being written");
    loader self = {file, (double)bytes * MAX_DEFLATE_RATIO, error};
    g_autoptr(GPtrArray) names = list_members(root);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_auto(handle) object = H5Oopen(root, name, H5P_DEFAULT);
        if (object < 0)
            return FAIL(error, "%s is damaged", name);
        bool is_struct =
            H5Iget_type(object) == H5I_GROUP && !has_attribute(object, "MATLAB_sparse");
        if (!(is_struct ? add_fields : add_variable)(&self, object, name))
            return false;
    }
    return true;
}
