#include "input/formats/mat/choice.h"

#include "input/formats/mat/labels.h"
#include "input/table/labels.h"
#include "input/table/names.h"

#include <inttypes.h>

enum {
    MAX_VARIABLES = 1000
};

typedef struct reading {
    const GArray *group; /* of mat_variable; those with `samples` as a size are the views */
    size_t samples;
    guint views;
    bool is_cell;
    bool has_labels;
} reading;

typedef struct chooser {
    reader *input;
    const mat_file *file;
    GPtrArray *labels; /* a table for each variable that may hold them */
    GPtrArray *groups;
    reading best;
    reading rival; /* as good as the best, if it has a group */
} chooser;

static mat_variable *variable_at(const GArray *variables, guint index)
{
    return &g_array_index(variables, mat_variable, index);
}

static bool refuse(const chooser *self, const char *problem, GError **error)
{
    g_autofree char *variables = mat_file_describe(self->file);
    return FAIL(error, "%s; the variables are %s", problem, variables);
}

static const mat_variable *find_variable(const chooser *self, const char *name)
{
    for (guint i = 0; i < self->file->variables->len; i++)
        if (g_str_equal(variable_at(self->file->variables, i)->name, name))
            return variable_at(self->file->variables, i);
    return NULL;
}

/* ---- Labels --------------------------------------------------------------------------------- */

static bool collect_labels(chooser *self, GError **error)
{
    const char *wanted = self->input->options->label_variable;
    const mat_variable *named = wanted ? find_variable(self, wanted) : NULL;
    if (named) {
        table *labels = mat_labels(named);
        if (!labels)
            return FAIL(error, "%s is not a vector of labels or a cell of them", wanted);
        g_ptr_array_add(self->labels, labels);
        reader_mark_found(self->input, "--label-variable", wanted);
        return true;
    }
    for (guint i = 0; i < self->file->variables->len; i++) {
        table *labels = mat_labels(variable_at(self->file->variables, i));
        if (labels && labels->matrix.rows > 1 && labels_look_like_classes(labels))
            g_ptr_array_add(self->labels, labels);
        else if (labels)
            table_free(labels);
    }
    return true;
}

static bool holds_labels(const chooser *self, const mat_variable *variable)
{
    for (guint i = 0; i < self->labels->len; i++)
        if (g_str_equal(((table *)self->labels->pdata[i])->name, variable->name))
            return true;
    return false;
}

static bool has_labels_for(const chooser *self, size_t samples)
{
    for (guint i = 0; i < self->labels->len; i++)
        if (((table *)self->labels->pdata[i])->matrix.rows == (int64_t)samples)
            return true;
    return self->input->label_count == (int64_t)samples;
}

static bool same_labels(const table *a, const table *b)
{
    if (a->matrix.rows != b->matrix.rows)
        return false;
    for (int64_t row = 0; row < a->matrix.rows; row++)
        if (g_strcmp0(a->labels[row], b->labels[row]) != 0)
            return false;
    return true;
}

/* Of `samples` rows, or of any number if that is 0. A name that suggests labels wins. */
static table *best_labels(const chooser *self, size_t samples, bool *is_open)
{
    table *best = NULL;
    for (guint i = 0; i < self->labels->len; i++) {
        table *labels = self->labels->pdata[i];
        if (samples > 0 && labels->matrix.rows != (int64_t)samples)
            continue;
        int lead = best ? name_suggests_labels(labels->name) - name_suggests_labels(best->name) : 1;
        if (lead > 0) {
            best = labels;
            *is_open = false;
        } else if (lead == 0 && !same_labels(best, labels)) {
            *is_open = true;
        }
    }
    return best;
}

static bool add_labels(chooser *self, const table *labels, GError **error)
{
    table *added = reader_add_table(self->input, labels->name, ".mat");
    if (!table_start_labels(added, labels->matrix.rows, error))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++)
        if (labels->labels[row] && !table_set_label(added, row, labels->labels[row], error))
            return false;
    return true;
}

static bool read_labels_alone(chooser *self, GError **error)
{
    bool is_open = false;
    const table *labels = best_labels(self, 0, &is_open);
    if (!labels || is_open)
        return refuse(self, "name the variable of labels with --label-variable", error);
    return add_labels(self, labels, error);
}

static void warn_of_unread_labels(const chooser *self)
{
    for (guint i = 0; i < self->file->variables->len; i++) {
        const mat_variable *variable = variable_at(self->file->variables, i);
        bool holds_numbers =
            mat_is_matrix(variable->value) ||
            (mat_cell_count(variable->value) > 0 && mat_is_matrix(mat_cell(variable->value, 0)));
        if (name_suggests_labels(variable->name) && !holds_numbers && !holds_labels(self, variable))
            reader_warn(self->input,
                        "%s was ignored, as it is in no form that labels are read from",
                        variable->name);
    }
}

static bool read_labels_of_views(chooser *self, GError **error)
{
    const input_options *options = self->input->options;
    if (self->input->label_count > 0)
        return true;
    bool is_named = options->label_variable && find_variable(self, options->label_variable);
    if (options->label_variable && !is_named)
        return true;
    bool is_open = false;
    const table *labels = best_labels(self, is_named ? 0 : self->best.samples, &is_open);
    if (is_open) {
        g_autofree char *variables = mat_file_describe(self->file);
        reader_warn(self->input,
                    "no labels were read, as several variables could hold them; pick one with "
                    "--label-variable from %s",
                    variables);
    }
    const table *other = labels ? NULL : best_labels(self, 0, &(bool){false});
    if (other && name_suggests_labels(other->name))
        reader_warn(self->input, "%s was ignored, as it has %" PRId64 " labels for %zu samples",
                    other->name, other->matrix.rows, self->best.samples);
    if (!labels)
        warn_of_unread_labels(self);
    return !labels || is_open || add_labels(self, labels, error);
}

/* ---- Views ---------------------------------------------------------------------------------- */

static bool has_samples_in(const chooser *self, const matvar_t *matrix, int side, size_t samples)
{
    const input_options *options = self->input->options;
    return matrix->dims[side] == samples && !(side ? options->no_transpose : options->transpose);
}

static bool fits(const chooser *self, const matvar_t *matrix, size_t samples)
{
    return has_samples_in(self, matrix, 0, samples) || has_samples_in(self, matrix, 1, samples);
}

/* Positive if `a` is the better reading. */
static int compare_readings(const reading *a, const reading *b)
{
    if ((a->views > 1) != (b->views > 1))
        return a->views > 1 ? 1 : -1;
    if (a->has_labels != b->has_labels)
        return a->has_labels - b->has_labels;
    if (a->is_cell || b->is_cell)
        return a->is_cell - b->is_cell;
    return (int)a->views - (int)b->views;
}

static void consider(chooser *self, const GArray *group, bool is_cell, size_t samples)
{
    reading next = {group, samples, 0, is_cell, has_labels_for(self, samples)};
    for (guint i = 0; i < group->len; i++)
        next.views += fits(self, variable_at(group, i)->value, samples);
    if (next.views < (is_cell ? group->len : 1))
        return;
    int lead = self->best.group ? compare_readings(&next, &self->best) : 1;
    if (lead > 0) {
        self->best = next;
        self->rival = (reading){0};
    } else if (lead == 0 && (group != self->best.group || samples != self->best.samples)) {
        self->rival = next;
    }
}

/* All the matrices of a cell must fit, but of loose ones any may. */
static void consider_group(chooser *self, const GArray *group, bool is_cell)
{
    for (guint i = 0; i < (is_cell ? MIN(group->len, 1) : group->len); i++) {
        const size_t *sizes = variable_at(group, i)->value->dims;
        consider(self, group, is_cell, sizes[0]);
        /* Unless something says otherwise, a lone matrix has a row for each sample. */
        if (group->len > 1 || self->input->options->transpose || has_labels_for(self, sizes[1]))
            consider(self, group, is_cell, sizes[1]);
    }
}

static GArray *add_group(chooser *self)
{
    GArray *group = mat_variables_new();
    g_ptr_array_add(self->groups, group);
    return group;
}

/* Adds a matrix, or the matrices of a cell. False if it is neither. */
static bool add_matrices(GArray *group, const mat_variable *variable)
{
    size_t count = mat_cell_count(variable->value);
    for (size_t i = 0; i < MAX(count, 1); i++) {
        matvar_t *value = count ? mat_cell(variable->value, i) : variable->value;
        if (!mat_is_matrix(value))
            return false;
        mat_variables_add(group,
                          count ? g_strdup_printf("%s{%zu}", variable->name, i + 1)
                                : g_strdup(variable->name),
                          value);
    }
    return true;
}

static bool is_wide(const matvar_t *value)
{
    return mat_is_matrix(value) && value->dims[0] > 1 && value->dims[1] > 1;
}

static bool has_wide_entry(const matvar_t *cell)
{
    for (size_t i = 0; i < mat_cell_count(cell); i++)
        if (is_wide(mat_cell(cell, i)))
            return true;
    return false;
}

static void consider_all_variables(chooser *self)
{
    GArray *loose = add_group(self);
    for (guint i = 0; i < self->file->variables->len; i++) {
        const mat_variable *variable = variable_at(self->file->variables, i);
        if (is_wide(variable->value) && !holds_labels(self, variable))
            add_matrices(loose, variable);
        if (!has_wide_entry(variable->value))
            continue;
        GArray *cell = add_group(self);
        if (add_matrices(cell, variable))
            consider_group(self, cell, true);
    }
    consider_group(self, loose, false);
}

/* With several files, each takes the names that it has. */
static bool consider_named_variables(chooser *self, GError **error)
{
    GArray *group = add_group(self);
    g_auto(GStrv) names = g_strsplit(self->input->options->view_variables, ",", -1);
    for (char **name = names; *name; name++) {
        if (g_strv_contains((const char *const *)name + 1, *name))
            return FAIL_USAGE(error, "--view-variables names %s twice", *name);
        const mat_variable *variable = find_variable(self, *name);
        if (!variable)
            continue;
        if (!add_matrices(group, variable))
            return FAIL(error, "%s is not a real matrix or a cell of them", *name);
        reader_mark_found(self->input, "--view-variables", *name);
    }
    if (group->len == 0) {
        g_autofree char *variables = mat_file_describe(self->file);
        return FAIL_USAGE(error, "--view-variables names none of %s", variables);
    }
    consider_group(self, group, true);
    return true;
}

static bool check_one_reading(const chooser *self, GError **error)
{
    if (!self->best.group)
        return refuse(self,
                      "no real matrices share a sample count; pick the views with "
                      "--view-variables",
                      error);
    if (!self->rival.group)
        return true;
    if (self->rival.group != self->best.group)
        return refuse(self, "two cells could hold the views; pick one with --view-variables",
                      error);
    if (self->best.views == 1)
        return refuse(self,
                      "no two matrices share a sample count; pick the views with --view-variables",
                      error);
    g_autofree char *problem = g_strdup_printf(
        "there could be %zu or %zu samples; give --no-transpose for samples in rows or --transpose "
        "for samples in columns, or pick the views with --view-variables",
        self->best.samples, self->rival.samples);
    return refuse(self, problem, error);
}

/* A square matrix lies as the others do. */
static bool squares_are_transposed(const chooser *self)
{
    int lead = 0;
    for (guint i = 0; i < self->best.group->len; i++) {
        const matvar_t *value = variable_at(self->best.group, i)->value;
        lead += has_samples_in(self, value, 1, self->best.samples) -
                has_samples_in(self, value, 0, self->best.samples);
    }
    return lead > 0;
}

static bool add_views(chooser *self, GError **error)
{
    size_t samples = self->best.samples;
    bool transpose_squares = squares_are_transposed(self);
    for (guint i = 0; i < self->best.group->len; i++) {
        const mat_variable *matrix = variable_at(self->best.group, i);
        if (!fits(self, matrix->value, samples))
            continue;
        const size_t *sizes = matrix->value->dims;
        bool transpose = sizes[0] == sizes[1] ? transpose_squares : sizes[1] == samples;
        table *view = reader_add_table(self->input, matrix->name,
                                       transpose ? ".mat, samples in columns" : ".mat");
        if (!mat_move_to_table(matrix->value, transpose, view, error))
            return FAIL_WITHIN(error, matrix->name);
    }
    return true;
}

static bool choose(chooser *self, GError **error)
{
    for (guint i = 0; i < self->file->unreadable->len; i++)
        reader_warn(self->input, "%.63s could not be read and was ignored",
                    (char *)self->file->unreadable->pdata[i]);
    if (self->file->variables->len == 0)
        return FAIL(error, "the file is truncated, or holds only objects, which cannot be read");
    if (self->file->variables->len > MAX_VARIABLES)
        return FAIL(error, "%u variables are over the limit of %d", self->file->variables->len,
                    MAX_VARIABLES);
    if (!collect_labels(self, error))
        return false;
    if (self->input->wants_labels)
        return read_labels_alone(self, error);
    if (!self->input->options->view_variables)
        consider_all_variables(self);
    else if (!consider_named_variables(self, error))
        return false;
    return check_one_reading(self, error) && add_views(self, error) &&
           read_labels_of_views(self, error);
}

bool mat_choose_tables(reader *input, const mat_file *file, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return choose(&(chooser){.input = input, .file = file, .labels = labels, .groups = groups},
                  error);
}
