/* Decides which arrays of an .npz file are the views, the ids and the labels. */
#include "input/formats/numpy/numpy.h"

#include "input/formats/numpy/scipy_sparse.h"
#include "input/table/headings.h"
#include "input/table/labels.h"
#include "input/table/names.h"

#include <inttypes.h>

typedef struct archive {
    reader *input;
    GPtrArray *members;
    GPtrArray *views; /* of the members */
    int64_t samples;  /* 0 in the file of --labels */
    const npz_member *ids;
} archive;

static bool refuse(const archive *self, const char *problem, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < self->members->len; i++) {
        const npz_member *member = self->members->pdata[i];
        g_string_append_printf(list, "%s%.63s (", i ? ", " : "", member->name);
        for (int side = 0; side < MAX(member->array.rank, 1); side++)
            g_string_append_printf(list, "%s%" PRId64, side ? "x" : "", member->array.sizes[side]);
        g_string_append_c(list, ')');
    }
    return FAIL(error, "%s; the arrays are %.600s", problem, list->str);
}

/* Whether it is no view, and has one element for each sample. */
static bool is_sample_vector(const archive *self, const npz_member *member)
{
    const npy_array *array = &member->array;
    bool is_vector =
        array->rank == 1 || (array->rank == 2 && (array->sizes[0] == 1 || array->sizes[1] == 1));
    return is_vector && (self->samples == 0 || array->count == self->samples) &&
           !g_ptr_array_find(self->views, member, NULL);
}

/* ---- Ids ------------------------------------------------------------------------------------ */

static void find_ids(archive *self)
{
    for (guint i = 0; !self->ids && i < self->members->len; i++) {
        const npz_member *member = self->members->pdata[i];
        if (is_sample_vector(self, member) &&
            (name_means_ids(member->name) ||
             name_is_among(member->name, "sample_ids sample_names barcodes obs_names")))
            self->ids = member;
    }
}

static bool add_ids(const archive *self, table *result, GError **error)
{
    if (!self->ids || reader_skips_ids(self->input))
        return true;
    g_string_append_printf(result->reading, ", ids in %s", self->ids->name);
    g_auto(GStrv) ids = npy_texts(&self->ids->array, error);
    return (ids && table_set_ids(result, ids, error)) || FAIL_WITHIN(error, self->ids->name);
}

/* ---- Views ---------------------------------------------------------------------------------- */

/* As a view, such a matrix would show the classes to the fit. */
static bool may_be_one_hot_labels(const npz_member *member)
{
    const npy_array *array = &member->array;
    bool may_be = name_suggests_labels(member->name);
    for (int64_t i = 0; may_be && i < array->count; i++) {
        double value = element_at(array->type, array->elements, (size_t)i);
        may_be = value == 0 || value == 1;
    }
    return may_be;
}

static void pick_matrices(archive *self)
{
    for (guint i = 0; i < self->members->len; i++) {
        npz_member *member = self->members->pdata[i];
        const npy_array *array = &member->array;
        if (array->rank < 2 || npy_is_text(array->type) || array->sizes[0] < 2 ||
            array->count < 2 * array->sizes[0])
            continue;
        if (array->rank > 2)
            reader_warn(self->input, "%s was ignored, as it has %d dimensions", member->name,
                        array->rank);
        else if (may_be_one_hot_labels(member))
            reader_warn(self->input,
                        "%s was ignored, as it looks like labels; --view-variables makes it a view",
                        member->name);
        else
            g_ptr_array_add(self->views, member);
    }
}

/* With several files, each takes the names that it has. */
static bool pick_named(archive *self, GError **error)
{
    g_auto(GStrv) names = g_strsplit(self->input->options->view_variables, ",", -1);
    for (char **name = names; *name; name++) {
        npz_member *member = npz_find(self->members, *name);
        if (!member)
            continue;
        if (g_ptr_array_find(self->views, member, NULL))
            return FAIL_USAGE(error, "--view-variables names %s twice", *name);
        reader_mark_found(self->input, "--view-variables", *name);
        g_ptr_array_add(self->views, member);
    }
    return true;
}

static bool pick_views(archive *self, GError **error)
{
    if (!self->input->options->view_variables)
        pick_matrices(self);
    else if (!pick_named(self, error))
        return false;
    if (self->views->len == 0)
        return refuse(self, "no matrix was found; name the views with --view-variables", error);
    for (guint i = 0; i < self->views->len; i++) {
        const npy_array *array = &((npz_member *)self->views->pdata[i])->array;
        int64_t samples = array->sizes[self->input->options->transpose && array->rank == 2];
        if (i > 0 && samples != self->samples)
            return refuse(self,
                          "the row counts differ; pick the views with --view-variables, or give "
                          "--transpose if the samples are in columns",
                          error);
        self->samples = samples;
    }
    return true;
}

static bool add_views(const archive *self, GError **error)
{
    for (guint i = 0; i < self->views->len; i++) {
        npz_member *member = self->views->pdata[i];
        table *view = reader_add_table(self->input, member->name, ".npz");
        if (!g_str_has_prefix(member->name, "arr_"))
            view->view_name = table_keep_name(view, member->name);
        if (!npy_fill_view(&member->array, &member->bytes, self->input->options->transpose, view,
                           error))
            return FAIL_WITHIN(error, member->name);
        if (!add_ids(self, view, error))
            return false;
    }
    return true;
}

/* ---- Labels --------------------------------------------------------------------------------- */

static bool looks_like_classes(const npz_member *member)
{
    g_autoptr(table) labels = table_new(member->name);
    return npy_fill_labels(&member->array, labels, NULL) && labels_look_like_classes(labels);
}

/* A name that suggests labels wins. `*is_open` is set where two vectors are level. */
static const npz_member *guess_labels(const archive *self, bool *is_open)
{
    const npz_member *best = NULL;
    for (guint i = 0; i < self->members->len; i++) {
        const npz_member *member = self->members->pdata[i];
        if (member == self->ids || !is_sample_vector(self, member) || !looks_like_classes(member))
            continue;
        int lead = best ? name_suggests_labels(member->name) - name_suggests_labels(best->name) : 1;
        *is_open = lead == 0 || (lead < 0 && *is_open);
        best = lead > 0 ? member : best;
    }
    return *is_open ? NULL : best;
}

static bool add_labels(const archive *self, GError **error)
{
    reader *input = self->input;
    const char *asked = input->options->label_variable;
    bool is_open = false;
    const npz_member *member =
        asked ? npz_find(self->members, asked) : guess_labels(self, &is_open);
    if (!member && input->wants_labels)
        return refuse(self, "name the array of labels with --label-variable", error);
    if (is_open)
        reader_warn(input, "no labels were read, as several arrays could hold them; pick one with "
                           "--label-variable");
    if (!member)
        return true;
    if (g_ptr_array_find(self->views, member, NULL))
        return FAIL(error, "%s cannot be both a view and the labels", member->name);
    reader_mark_found(input, "--label-variable", member->name);
    table *labels = reader_add_table(input, member->name, ".npz");
    return (npy_fill_labels(&member->array, labels, error) || FAIL_WITHIN(error, member->name)) &&
           add_ids(self, labels, error);
}

/* ---- The file ------------------------------------------------------------------------------- */

static bool read_sparse(reader *input, const GPtrArray *members, GError **error)
{
    bool transpose = input->options->transpose && !input->wants_labels;
    table *result = reader_add_table(
        input, NULL, transpose ? "SciPy's .npz, samples in columns" : "SciPy's .npz");
    return scipy_sparse_read(members, transpose, result, error) &&
           (!input->wants_labels || table_convert_to_labels(result, error));
}

static bool is_zip(const input_file *file)
{
    return file_starts_with(file, "PK\3\4") || file_starts_with(file, "PK\5\6");
}

static bool read_npz(reader *input, input_file *file, GError **error)
{
    g_autoptr(GPtrArray) members = npz_load(input, file, error);
    if (!members)
        return false;
    if (scipy_sparse_is_in(members))
        return read_sparse(input, members, error);
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    archive self = {.input = input, .members = members, .views = views};
    if (!input->wants_labels && !pick_views(&self, error))
        return false;
    find_ids(&self);
    return add_views(&self, error) && (input->label_count > 0 || add_labels(&self, error));
}

const file_format npz_format = {
    .recognises = is_zip,
    .read = read_npz,
    .extension = ".npz",
    .mismatch = "truncated, or not an .npz file: it lacks the signature of a zip archive",
};
