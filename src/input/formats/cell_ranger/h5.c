#include "input/formats/cell_ranger/cell_ranger.h"

#include "input/formats/cell_ranger/views.h"
#include "input/reader/hdf5_values.h"
#include "input/table/headings.h"

/* The group "matrix", or before version 3 the one that is named for the genome; else NULL. */
static char *find_counts(handle root)
{
    g_auto(GStrv) names = hdf5_members(root, ".", NULL);
    if (hdf5_has(root, "matrix/barcodes") || hdf5_has(root, "matrix/features"))
        return g_strdup("matrix");
    g_autofree char *genes = names[0] ? g_strconcat(names[0], "/gene_names", NULL) : NULL;
    return genes && !names[1] && hdf5_has(root, genes) ? g_strdup(names[0]) : NULL;
}

static bool is_cell_ranger_h5(const input_file *file)
{
    g_auto(handle) root = hdf5_has_signature(file) ? hdf5_open(file, NULL) : H5I_INVALID_HID;
    g_autofree char *path = root >= 0 ? find_counts(root) : NULL;
    return path != NULL;
}

/* Features by barcodes, column by column, which is barcodes by features, row by row. */
static bool read_matrix(handle group, table *counts, GError **error)
{
    int64_t rank = 0;
    g_autofree int64_t *shape = hdf5_read_member(group, "shape", H5T_NATIVE_INT64, &rank, error);
    if (!shape)
        return false;
    if (rank != 2)
        return FAIL(error, "shape does not hold two sizes");
    g_auto(sparse_array) array = {.rows = shape[1], .columns = shape[0]};
    return hdf5_read_sparse(group, &array, error) && table_set_sparse(counts, &array, error);
}

static bool read_names(handle group, const char *path,
                       bool (*set)(table *, char *const *, GError **), table *counts,
                       GError **error)
{
    g_auto(GStrv) names = hdf5_read_texts(group, path, error);
    return names && (set(counts, names, error) || FAIL_WITHIN(error, path));
}

static bool read_counts(reader *input, handle group, GError **error)
{
    bool has_types = !hdf5_has(group, "gene_names");
    g_autoptr(table) counts = table_new("");
    if (!read_matrix(group, counts, error) ||
        !read_names(group, "barcodes", table_set_ids, counts, error) ||
        !read_names(group, has_types ? "features/name" : "gene_names", table_set_features, counts,
                    error))
        return false;
    g_auto(GStrv) types = has_types ? hdf5_read_texts(group, "features/feature_type", error) : NULL;
    return (types || !has_types) && cell_ranger_add_views(input, counts, types, error);
}

static bool read_cell_ranger_h5(reader *input, input_file *file, GError **error)
{
    g_auto(handle) root = hdf5_open(file, error);
    if (root < 0)
        return false;
    g_autofree char *found = find_counts(root);
    const char *path = found ? found : "matrix";
    g_auto(handle) group = hdf5_member(root, path, error);
    return group >= 0 && (read_counts(input, group, error) || FAIL_WITHIN(error, path));
}

const file_format cell_ranger_h5_format = {
    .recognises = is_cell_ranger_h5,
    .read = read_cell_ranger_h5,
    .extension = ".h5",
    .mismatch = "truncated, or not Cell Ranger's .h5: it lacks HDF5's signature",
};
