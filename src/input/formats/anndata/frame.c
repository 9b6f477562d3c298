#include "input/formats/anndata/frame.h"

#include "input/table/headings.h"

#include <inttypes.h>
#include <math.h>

handle frame_open(handle anndata, const char *path, GError **error)
{
    handle frame = element_open(anndata, path, error);
    if (frame < 0 || hdf5_is_group(frame))
        return frame;
    hdf5_close(frame);
    error_set(error, TOOL_ERROR_FAILED,
              "%s is as anndata wrote it before 0.7; read the file and write it again", path);
    return H5I_INVALID_HID;
}

static int8_t *read_mask(handle column, int64_t rows, GError **error)
{
    int64_t count = 0;
    g_autofree int8_t *mask = hdf5_read_member(column, "mask", H5T_NATIVE_INT8, &count, error);
    if (!mask || count == rows)
        return g_steal_pointer(&mask);
    error_set(error, TOOL_ERROR_FAILED, "its mask and its values differ in length");
    return NULL;
}

/* ---- Text ----------------------------------------------------------------------------------- */

static GStrv read_nullable(handle column, GError **error)
{
    g_auto(GStrv) texts = hdf5_read_texts(column, "values", error);
    int64_t count = texts ? g_strv_length(texts) : 0;
    g_autofree int8_t *mask = texts ? read_mask(column, count, error) : NULL;
    if (!mask)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        if (mask[i])
            texts[i][0] = '\0';
    return g_steal_pointer(&texts);
}

/* A dataset, or a group of values and a mask. */
static GStrv read_plain(handle frame, const char *path, GError **error)
{
    g_auto(handle) column = H5Oopen(frame, path, H5P_DEFAULT);
    if (!hdf5_is_group(column))
        return hdf5_read_texts(frame, path, error);
    GStrv texts = read_nullable(column, error);
    if (!texts)
        error_locate(error, path);
    return texts;
}

/* The code -1 means that the value is missing. */
static GStrv read_categorical(handle frame, const char *codes_path, const char *categories_path,
                              GError **error)
{
    g_auto(GStrv) categories = read_plain(frame, categories_path, error);
    int64_t count = 0;
    g_autofree int64_t *codes =
        categories ? hdf5_read_member(frame, codes_path, H5T_NATIVE_INT64, &count, error) : NULL;
    g_auto(GStrv) texts = codes ? allocate(count + 1, sizeof *texts, error) : NULL;
    int64_t known = texts ? g_strv_length(categories) : 0;
    for (int64_t i = 0; texts && i < count; i++) {
        if (codes[i] < -1 || codes[i] >= known) {
            error_set(error, TOOL_ERROR_FAILED, "%s: there is no category %" PRId64, codes_path,
                      codes[i]);
            return NULL;
        }
        texts[i] = g_strdup(codes[i] < 0 ? "" : categories[codes[i]]);
    }
    return g_steal_pointer(&texts);
}

GStrv frame_read_texts(handle frame, const char *name, GError **error)
{
    g_autofree char *place = element_place(frame, name);
    g_auto(handle) column = element_open(frame, place, error);
    if (column < 0)
        return NULL;
    name = place;
    g_autofree char *codes = g_strconcat(name, "/codes", NULL);
    g_autofree char *categories = g_strconcat(name, "/categories", NULL);
    g_autofree char *categories_of_0_7 = g_strconcat("__categories/", name, NULL);
    if (hdf5_has(frame, codes))
        return read_categorical(frame, codes, categories, error);
    if (hdf5_has(frame, categories_of_0_7))
        return read_categorical(frame, name, categories_of_0_7, error);
    return read_plain(frame, name, error);
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static double *read_nullable_numbers(handle column, int64_t *rows, GError **error)
{
    g_autofree double *values = hdf5_read_member(column, "values", H5T_NATIVE_DOUBLE, rows, error);
    g_autofree int8_t *mask = values ? read_mask(column, *rows, error) : NULL;
    for (int64_t i = 0; mask && i < *rows; i++)
        values[i] = mask[i] ? NAN : values[i];
    return mask ? g_steal_pointer(&values) : NULL;
}

static double *read_numbers(handle frame, const char *name, int64_t *rows, GError **error)
{
    g_autofree char *place = element_place(frame, name);
    g_auto(handle) column = element_open(frame, place, error);
    if (column < 0)
        return NULL;
    if (!hdf5_is_group(column) || !hdf5_has(column, "mask"))
        return hdf5_read_member(frame, place, H5T_NATIVE_DOUBLE, rows, error);
    double *values = read_nullable_numbers(column, rows, error);
    if (!values)
        error_locate(error, name);
    return values;
}

bool frame_read_matrix(handle frame, table *view, GError **error)
{
    g_auto(GStrv) names = element_names(frame);
    g_auto(buffer) values = {0};
    dense_array array = {.type = FLOAT64_ELEMENTS, .column_major = true};
    for (char **name = names; *name; name++, array.columns++) {
        int64_t rows = 0;
        g_autofree double *column = read_numbers(frame, *name, &rows, error);
        if (!column || !buffer_append(&values, column, (size_t)rows * sizeof *column, error))
            return false;
        if (array.columns > 0 && rows != array.rows)
            return FAIL(error, "the columns %s and %s differ in length", names[0], *name);
        array.rows = rows;
    }
    array.elements = values.data;
    return table_set_dense(view, array, g_steal_pointer(&values.data), error) &&
           table_set_features(view, names, error);
}
