#include "input/formats/anndata/anndata.h"

#include "input/formats/anndata/frame.h"
#include "input/table/headings.h"
#include "input/table/labels.h"
#include "input/table/names.h"

typedef struct anndata {
    reader *input;
    const char *format;
    handle group;
    const char *modality; /* NULL at the file's root */
} anndata;

/* `path` is within the AnnData, or NULL for its X. */
static table *add_table(const anndata *self, const char *path)
{
    g_autofree char *part = self->modality ? g_strjoin("/", self->modality, path, NULL) : NULL;
    return reader_add_table(self->input, part ? part : path, self->format);
}

/* ---- Samples -------------------------------------------------------------------------------- */

static bool has_column(handle obs, const char *name)
{
    g_auto(GStrv) names = element_names(obs);
    return name && g_strv_contains((const char *const *)names, name);
}

static bool read_ids(const anndata *self, table *result, GError **error)
{
    if (reader_skips_ids(self->input))
        return true;
    g_auto(handle) obs = frame_open(self->group, "obs", error);
    if (obs < 0)
        return false;
    const char *column = self->input->options->id_column;
    g_autofree char *index = element_index_name(obs);
    if (has_column(obs, column) || g_strcmp0(column, index) == 0 ||
        g_strcmp0(column, "obs_names") == 0)
        reader_mark_found(self->input, "--id-column", column);
    column = has_column(obs, column) ? column : NULL;
    g_string_append_printf(result->reading, ", ids in obs%s%s", column ? "/" : "_names",
                           column ? column : "");
    g_auto(GStrv) ids = frame_read_texts(obs, column, error);
    return (ids && table_set_ids(result, ids, error)) || FAIL_WITHIN(error, "obs");
}

/* The one that the option names, or else one that a file without views is read for. */
static char *find_column(const anndata *self, handle obs, bool of_batches)
{
    reader *input = self->input;
    const char *option = of_batches ? "--batch-column" : "--label-column";
    const char *asked = of_batches ? input->options->batch_column : input->options->label_column;
    const bool guesses = of_batches == input->wants_batches;
    g_auto(GStrv) names = element_names(obs);
    reader_offer(input, option, names);
    for (char **name = names; *name; name++)
        if (asked ? g_str_equal(*name, asked) : guesses && reader_seeks_column(input, *name)) {
            reader_mark_found(input, option, *name);
            return g_strdup(*name);
        }
    return NULL;
}

/* Sets `*found` if obs has the labels or the batches, which then get a table. */
static bool add_column(const anndata *self, bool of_batches, bool *found, GError **error)
{
    g_auto(handle) obs = H5Oopen(self->group, "obs", H5P_DEFAULT);
    g_autofree char *column = find_column(self, obs, of_batches);
    if (!column)
        return true;
    *found = true;
    g_auto(GStrv) texts = frame_read_texts(obs, column, error);
    if (!texts)
        return FAIL_WITHIN(error, "obs");
    g_autofree char *path = g_strconcat("obs/", column, NULL);
    table *labels = add_table(self, path);
    if (!table_start_labels(labels, g_strv_length(texts), error))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++)
        if (!table_set_label(labels, row, texts[row], error))
            return FAIL_WITHIN(error, path);
    if (of_batches)
        table_take_labels_as_batches(labels);
    return (texts[0] || FAIL(error, "%s is empty", path)) && read_ids(self, labels, error);
}

/* A column that cannot be read as text is left out. */
static bool add_notes(const anndata *self, GError **error)
{
    g_auto(handle) obs = frame_open(self->group, "obs", error);
    g_auto(GStrv) index = obs < 0 ? NULL : frame_read_texts(obs, NULL, error);
    if (!index)
        return false;
    table *notes = add_table(self, "obs");
    const int64_t rows = notes->matrix.rows = g_strv_length(index);
    g_autofree char *index_name = element_index_name(obs);
    g_auto(GStrv) names = element_names(obs);
    for (char **name = names; *name; name++) {
        g_auto(GStrv) texts = frame_read_texts(obs, *name, NULL);
        if (!texts || g_strv_length(texts) != rows || g_strcmp0(*name, index_name) == 0)
            continue;
        note added = {table_keep_name(notes, *name),
                      .cells = table_adopt(notes, g_new(const char *, rows))};
        for (int64_t row = 0; row < rows; row++)
            added.cells[row] = table_keep_name(notes, texts[row]);
        g_array_append_val(notes->notes, added);
    }
    return read_ids(self, notes, error);
}

typedef struct found_columns {
    bool labels;
    bool batches;
} found_columns;

/* Of those that are not in `earlier`. */
static bool add_columns(const anndata *self, found_columns earlier, found_columns *found,
                        GError **error)
{
    return (earlier.labels || self->input->wants_batches ||
            add_column(self, false, &found->labels, error)) &&
           (earlier.batches || add_column(self, true, &found->batches, error)) &&
           (!self->input->wants_notes || self->modality || add_notes(self, error));
}

static bool check_found(const reader *input, found_columns found, GError **error)
{
    const char *offers = g_hash_table_lookup(input->offers, "--batch-column");
    return (input->wants_batches ? found.batches : found.labels) || !input->wants_labels ||
           input->wants_notes || reader_ask_for_column(input, offers ? offers : "none", error);
}

/* ---- Views ---------------------------------------------------------------------------------- */

static bool read_matrix(handle element, table *view, GError **error)
{
    if (!hdf5_is_group(element))
        return hdf5_read_dense(element, view, error);
    if (hdf5_has_attribute(element, "h5sparse_format"))
        return FAIL(error,
                    "it is as anndata wrote it before 0.7; read the file and write it again");
    g_autofree char *encoding = hdf5_attribute_text(element, "encoding-type");
    if (g_str_equal(encoding, "dataframe"))
        return frame_read_matrix(element, view, error);
    if (!name_is_among(encoding, "csr_matrix csc_matrix"))
        return FAIL(error, "its encoding-type \"%.40s\" is not that of a matrix", encoding);
    int64_t shape[2];
    if (!hdf5_attribute_numbers(element, "shape", shape, 2))
        return FAIL(error, "it has no shape");
    g_auto(sparse_array) array = {
        .rows = shape[0], .columns = shape[1], .column_major = g_str_equal(encoding, "csc_matrix")};
    return hdf5_read_sparse(element, &array, error) && table_set_sparse(view, &array, error);
}

static bool read_features(const anndata *self, const char *path, table *view, GError **error)
{
    g_auto(handle) var = frame_open(self->group, path, error);
    if (var < 0)
        return false;
    g_auto(GStrv) names = frame_read_texts(var, NULL, error);
    return (names && table_set_features(view, names, error)) || FAIL_WITHIN(error, path);
}

/* A matrix, by the path that users know, and where that lies in the file. */
typedef struct location {
    const char *path;
    const char *place;
    const char *var; /* the frame that names its columns, or NULL */
} location;

static bool add_view(const anndata *self, location at, GError **error)
{
    bool is_skipped = reader_skips_next_view(self->input);
    table *view = add_table(self, g_str_equal(at.path, "X") ? NULL : at.path);
    view->view_name = self->modality ? table_keep_name(view, self->modality) : NULL;
    view->is_unread = is_skipped;
    if (is_skipped)
        return true;
    bool exists = hdf5_has(self->group, at.place);
    g_auto(handle) element = exists ? element_open(self->group, at.place, error) : H5I_INVALID_HID;
    if (exists && element < 0)
        return false;
    if (!exists || element_is(element, "null"))
        return FAIL(error, "it has no %s; name a matrix that it has with --layer or --obsm",
                    at.path);
    if (!read_matrix(element, view, error))
        return FAIL_WITHIN(error, at.path);
    return read_ids(self, view, error) && (!at.var || read_features(self, at.var, view, error));
}

/* An option that names matrices, and the group that they are in. */
typedef struct shelf {
    const char *option;
    const char *list;
    const char *group;
    bool has_features; /* whether its matrices have the columns of X */
} shelf;

/* "X" and "raw" count as layers, unless there are real ones of those names. */
static bool add_if_present(const anndata *self, shelf where, handle mapping, const char *name,
                           GError **error)
{
    g_autofree char *member = element_place(mapping, name);
    g_autofree char *path = g_strjoin("/", where.group, name, NULL);
    g_autofree char *place = g_strjoin("/", where.group, member, NULL);
    location at = {path, place, where.has_features ? "var" : NULL};
    if (at.var && !hdf5_has(self->group, place) && g_str_equal(name, "X"))
        at = (location){"X", "X", "var"};
    if (at.var && !hdf5_has(self->group, place) && g_str_equal(name, "raw"))
        at = (location){"raw/X", "raw/X", "raw/var"};
    if (!*name || !hdf5_has(self->group, at.place))
        return true;
    reader_mark_found(self->input, where.option, name);
    return add_view(self, at, error);
}

static bool add_listed(const anndata *self, shelf where, GError **error)
{
    bool has_mapping = where.list && hdf5_has(self->group, where.group);
    g_auto(handle) mapping =
        has_mapping ? element_open(self->group, where.group, error) : H5I_INVALID_HID;
    if (has_mapping && mapping < 0)
        return false;
    g_auto(GStrv) members = element_names(mapping);
    reader_offer(self->input, where.option, members);
    g_auto(GStrv) names = g_strsplit(where.list ? where.list : "", ",", -1);
    for (char **name = names; *name; name++)
        if (!add_if_present(self, where, mapping, *name, error))
            return false;
    return true;
}

static bool add_views(const anndata *self, GError **error)
{
    reader *input = self->input;
    const shelf shelves[] = {{"--layer", input->options->layers, "layers", true},
                             {"--obsm", input->options->obsm, "obsm", false}};
    guint earlier = input->tables->len;
    for (size_t i = 0; i < G_N_ELEMENTS(shelves); i++)
        if (!add_listed(self, shelves[i], error))
            return false;
    if (input->tables->len > earlier)
        return true;
    if ((shelves[0].list || shelves[1].list) && !reader_skips_next_view(input))
        reader_warn(input, "%s has nothing that --layer or --obsm names, so its X was read",
                    self->modality ? self->modality : "it");
    return add_view(self, (location){"X", "X", "var"}, error);
}

static handle open_root(const input_file *file, GError **error)
{
    g_auto(handle) root = hdf5_open(file, error);
    return root < 0 ? H5I_INVALID_HID : element_open(root, ".", error);
}

/* ---- .h5ad ---------------------------------------------------------------------------------- */

static bool is_anndata(const input_file *file)
{
    return hdf5_file_has(file, "obs") || hdf5_file_has(file, "var");
}

static bool read_anndata(reader *input, input_file *file, GError **error)
{
    g_auto(handle) root = open_root(file, error);
    anndata whole = {input, "AnnData", root, NULL};
    found_columns found = {0};
    return root >= 0 && (input->wants_labels || add_views(&whole, error)) &&
           add_columns(&whole, found, &found, error) && check_found(input, found, error);
}

const file_format anndata_format = {
    .recognises = is_anndata,
    .read = read_anndata,
    .extension = ".h5ad",
    .mismatch = "truncated, or not AnnData: it lacks HDF5's signature",
};

/* ---- .h5mu ---------------------------------------------------------------------------------- */

static bool is_mudata(const input_file *file)
{
    return hdf5_file_has(file, "mod");
}

/* Labels in the obs that the modalities share go before those in their own. */
static bool read_mudata(reader *input, input_file *file, GError **error)
{
    g_auto(handle) root = open_root(file, error);
    int64_t axis = 0;
    if (hdf5_attribute_numbers(root, "axis", &axis, 1) && axis == 1)
        return FAIL(error, "it has axis=1, so its modalities share their features and not their "
                           "cells, and are no views of the same samples");
    found_columns shared = {0};
    if (root < 0 || !add_columns(&(anndata){input, "MuData", root, NULL}, shared, &shared, error))
        return false;
    g_auto(GStrv) names = hdf5_members(root, "mod", "mod-order");
    if (!names[0])
        return FAIL(error, "no data: it has no modalities");
    found_columns found = shared;
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_strconcat("mod/", *name, NULL);
        g_auto(handle) group = element_open(root, path, error);
        if (group < 0)
            return false;
        anndata modality = {input, "MuData", group, *name};
        if ((!input->wants_labels && !add_views(&modality, error)) ||
            !add_columns(&modality, shared, &found, error))
            return FAIL_WITHIN(error, path);
    }
    return check_found(input, found, error);
}

const file_format mudata_format = {
    .recognises = is_mudata,
    .read = read_mudata,
    .extension = ".h5mu",
    .mismatch = "truncated, or not MuData: it lacks HDF5's signature",
};
