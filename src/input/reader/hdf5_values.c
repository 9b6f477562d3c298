#include "input/reader/hdf5_values.h"

#include <inttypes.h>

enum {
    FREE_BYTES = 1 << 16,
    FILTER_NAME_BYTES = 32
};

element_type hdf5_stored_type(handle dataset)
{
    g_auto(handle) type = H5Dget_type(dataset);
    element_type stored = {.size = H5Tget_size(type)};
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_FLOAT)
        stored.kind = 'f';
    if (class == H5T_INTEGER || class == H5T_ENUM)
        stored.kind = H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
    return stored;
}

static void explain_failed_read(handle dataset, GError **error)
{
    g_auto(handle) creation = H5Dget_create_plist(dataset);
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[FILTER_NAME_BYTES] = "";
        H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0) {
            error_set(error, TOOL_ERROR_FAILED,
                      "HDF5 has no plugin for its filter %d (%s); install one, or save the file "
                      "with compression=\"gzip\"",
                      filter, name);
            return;
        }
    }
    error_set(error, TOOL_ERROR_FAILED, "its values are damaged");
}

void *hdf5_read(handle dataset, handle type, int64_t *count, GError **error)
{
    /* HDF5 would give zeros in silence for each part that it cannot find. */
    g_auto(handle) creation = H5Dget_create_plist(dataset);
    if (H5Pget_layout(creation) == H5D_VIRTUAL) {
        error_set(error, TOOL_ERROR_FAILED,
                  "it is a virtual dataset, whose values lie in other files; read the file and "
                  "write it again");
        return NULL;
    }
    g_auto(handle) space = H5Dget_space(dataset);
    *count = H5Sget_simple_extent_npoints(space);
    double bytes = (double)*count * (double)hdf5_stored_type(dataset).size;
    if (*count < 0 ||
        bytes > FREE_BYTES + (double)H5Dget_storage_size(dataset) * MAX_DEFLATE_RATIO) {
        error_set(error, TOOL_ERROR_FAILED, "%s",
                  *count < 0 ? "it is no array" : "it claims more values than the file holds");
        return NULL;
    }
    g_autofree void *values = allocate(*count, H5Tget_size(type), error);
    if (values && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) {
        explain_failed_read(dataset, error);
        return NULL;
    }
    return g_steal_pointer(&values);
}

static bool check_real(handle dataset, GError **error)
{
    return hdf5_stored_type(dataset).kind || FAIL(error, "it does not hold real numbers");
}

void *hdf5_read_member(handle group, const char *path, handle type, int64_t *count, GError **error)
{
    g_auto(handle) dataset = hdf5_member(group, path, error);
    if (dataset < 0)
        return NULL;
    void *values = check_real(dataset, error) ? hdf5_read(dataset, type, count, error) : NULL;
    if (!values)
        error_locate(error, path);
    return values;
}

/* ---- Text ----------------------------------------------------------------------------------- */

static GStrv read_strings(handle dataset, handle type, GError **error)
{
    g_auto(handle) space = H5Dget_space(dataset);
    int64_t count = 0;
    g_autofree void *values = hdf5_read(dataset, type, &count, error);
    return values ? hdf5_take_texts(type, space, values, count) : NULL;
}

static GStrv read_numbers_as_text(handle dataset, GError **error)
{
    element_type wide = {hdf5_stored_type(dataset).kind, sizeof(int64_t), false};
    handle type = wide.kind == 'f'   ? H5T_NATIVE_DOUBLE
                  : wide.kind == 'u' ? H5T_NATIVE_UINT64
                                     : H5T_NATIVE_INT64;
    int64_t count = 0;
    g_autofree void *values = hdf5_read(dataset, type, &count, error);
    GStrv texts = values ? allocate(count + 1, sizeof *texts, error) : NULL;
    char text[ELEMENT_TEXT_BYTES];
    for (int64_t i = 0; texts && i < count; i++)
        texts[i] = g_strdup(element_text(wide, values, (size_t)i, text));
    return texts;
}

GStrv hdf5_read_texts(handle group, const char *path, GError **error)
{
    g_auto(handle) dataset = hdf5_member(group, path, error);
    if (dataset < 0)
        return NULL;
    g_auto(handle) type = H5Dget_type(dataset);
    GStrv texts = NULL;
    if (H5Tget_class(type) == H5T_STRING)
        texts = read_strings(dataset, type, error);
    else if (hdf5_stored_type(dataset).kind)
        texts = read_numbers_as_text(dataset, error);
    else
        error_set(error, TOOL_ERROR_FAILED, "it holds neither text nor numbers");
    if (!texts)
        error_locate(error, path);
    return texts;
}

/* ---- Matrices ------------------------------------------------------------------------------- */

bool hdf5_read_dense(handle dataset, table *view, GError **error)
{
    g_auto(handle) space = H5Dget_space(dataset);
    hsize_t sizes[H5S_MAX_RANK] = {1, 1};
    int rank = H5Sget_simple_extent_dims(space, sizes, NULL);
    if (!check_real(dataset, error))
        return false;
    if (rank < 1 || rank > 2)
        return FAIL(error, "it has %d dimensions, and not two", rank);
    bool is_single = element_fits_float(hdf5_stored_type(dataset));
    int64_t count = 0;
    void *values =
        hdf5_read(dataset, is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, &count, error);
    dense_array array = {is_single ? FLOAT32_ELEMENTS : FLOAT64_ELEMENTS, values, (int64_t)sizes[0],
                         (int64_t)sizes[1], false};
    return values && table_set_dense(view, array, values, error);
}

bool hdf5_read_sparse(handle group, sparse_array *array, GError **error)
{
    g_auto(handle) data = H5Oopen(group, "data", H5P_DEFAULT);
    bool is_single = element_fits_float(hdf5_stored_type(data));
    array->type = is_single ? CORREGEN_FLOAT32 : CORREGEN_FLOAT64;
    handle type = is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    int64_t indices = 0;
    if (!(array->values = hdf5_read_member(group, "data", type, &array->count, error)) ||
        !(array->indices = hdf5_read_member(group, "indices", H5T_NATIVE_INT32, &indices, error)) ||
        !(array->starts =
              hdf5_read_member(group, "indptr", H5T_NATIVE_INT64, &array->start_count, error)))
        return false;
    return indices == array->count ||
           FAIL(error, "it has %" PRId64 " indices for %" PRId64 " values", indices, array->count);
}
