#include "input/dataset.h"

#include "input/classes.h"
#include "input/join.h"
#include "input/reader.h"

#include <inttypes.h>

/* ---- Options -------------------------------------------------------------------------------- */

static bool check_options(const input_options *options, GError **error)
{
    if (options->header && options->no_header)
        return FAIL_USAGE(error, "--header and --no-header contradict each other");
    if (options->transpose && options->no_transpose)
        return FAIL_USAGE(error, "--transpose and --no-transpose contradict each other");
    if (options->decimal && !g_str_equal(options->decimal, "point") &&
        !g_str_equal(options->decimal, "comma"))
        return FAIL_USAGE(error, "--decimal takes point or comma, not \"%s\"", options->decimal);
    g_autofree char *converted =
        options->encoding ? g_convert("", 0, "UTF-8", options->encoding, NULL, NULL, NULL) : NULL;
    if (options->encoding && !converted)
        return FAIL_USAGE(error, "--encoding %s is unknown; iconv -l lists the names",
                          options->encoding);
    return true;
}

/* A column or a variable may be missing from some files, but one that none has is a mistake. */
static bool check_found(const reader *input, GError **error)
{
    const input_options *options = input->options;
    const struct {
        const char *option, *value;
        bool is_list;
        const char *what;
    } named[] = {
        {"--id-column", g_strcmp0(options->id_column, "none") ? options->id_column : NULL, false,
         "no CSV or TSV file has that column"},
        {"--label-column", options->label_column, false,
         "no CSV or TSV file has such a column of classes"},
        {"--drop-columns", options->drop_columns, true, "no CSV or TSV file has that column"},
        {"--view-variables", options->view_variables, true, "no .mat file has that variable"},
        {"--label-variable", options->label_variable, false, "no .mat file has that variable"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        if (!named[i].value)
            continue;
        g_auto(GStrv) values = g_strsplit(named[i].value, ",", named[i].is_list ? -1 : 1);
        for (char **value = values; *value; value++)
            if (!reader_has_found(input, named[i].option, *value))
                return FAIL_USAGE(error, "%s %s: %s", named[i].option, *value, named[i].what);
    }
    return true;
}

/* ---- Reading and picking -------------------------------------------------------------------- */

/* The labels come first, since their number can tell which way a .mat file's views lie. */
static bool read_files(reader *input, const char *const *paths, GError **error)
{
    const char *labels = input->options->labels;
    if (labels && !g_strv_contains(paths, labels)) {
        input->wants_labels = true;
        if (!reader_read(input, labels, error))
            return false;
        input->wants_labels = false;
        input->label_count = ((table *)input->tables->pdata[0])->matrix.rows;
    }
    for (; *paths; paths++)
        if (!reader_read(input, *paths, error))
            return false;
    return true;
}

static bool pick_listed_views(const char *list, GPtrArray *views, GPtrArray *picked, GError **error)
{
    g_auto(GStrv) numbers = g_strsplit(list, ",", -1);
    for (char **number = numbers; *number; number++) {
        guint64 view = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*number), 10, 0, views->len - 1, &view, NULL))
            return FAIL_USAGE(error, "--views: \"%s\" is not a view; the input has views 0 to %u",
                              *number, views->len - 1);
        if (g_ptr_array_find(picked, views->pdata[view], NULL))
            return FAIL_USAGE(error, "--views names view %s twice", *number);
        g_ptr_array_add(picked, views->pdata[view]);
    }
    return picked->len > 0 || FAIL_USAGE(error, "--views needs a list such as 1,0");
}

static bool pick_views(const reader *input, GPtrArray *picked, GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    for (guint i = 0; i < input->tables->len; i++)
        if (((table *)input->tables->pdata[i])->matrix.columns > 0)
            g_ptr_array_add(views, input->tables->pdata[i]);
    if (!input->options->views)
        g_ptr_array_extend(picked, views, NULL, NULL);
    else if (!pick_listed_views(input->options->views, views, picked, error))
        return false;
    return picked->len <= CORREGEN_MAX_VIEWS ||
           FAIL(error, "%u views are over the limit of %d; pick some with --views", picked->len,
                CORREGEN_MAX_VIEWS);
}

/* Returns the first table whose labels count, and adds it to `picked` if it is not among them. */
static const table *pick_labels(const reader *input, GPtrArray *picked)
{
    const char *wanted = input->options->labels;
    const table *source = NULL;
    for (guint i = 0; i < picked->len; i++) {
        table *view = picked->pdata[i];
        if (wanted && g_strcmp0(view->path, wanted) != 0)
            view->labels = NULL;
        if (!source && view->labels)
            source = view;
    }
    for (guint i = 0; !source && i < input->tables->len; i++) {
        table *other = input->tables->pdata[i];
        if (other->labels && (!wanted || g_str_equal(other->path, wanted))) {
            g_ptr_array_add(picked, other);
            source = other;
        }
    }
    return source;
}

/* ---- Assembling ----------------------------------------------------------------------------- */

static bool add_view(dataset *data, table *part, GError **error)
{
    if (!table_find_absent_rows(part, error) || !table_gather(part, data->rows, error)) {
        g_prefix_error(error, "view %d, %s: ", data->view_count, part->name);
        return false;
    }
    dataset_view *view = &data->views[data->view_count];
    *view = (dataset_view){.matrix = part->matrix, .name = part->name};
    for (int64_t row = 0; row < data->rows; row++)
        view->absent_rows += !view->matrix.present[row];
    if (view->absent_rows == 0)
        view->matrix.present = NULL;

    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "view %d: %s: %" PRId64 " rows", data->view_count, part->name,
                    data->rows);
    if (view->absent_rows > 0)
        g_string_append_printf(line, " (%" PRId64 " absent)", view->absent_rows);
    g_string_append_printf(line, ", %" PRId64 " columns%s", view->matrix.columns,
                           part->reading->str);
    g_ptr_array_add(data->readings, one_line(line->str));
    data->matrices[data->view_count++] = &view->matrix;
    return true;
}

static bool add_labels(dataset *data, const join *joined, const table *source, GError **error)
{
    if (!classes_assign(data, joined->tables, joined->table_count, error)) {
        g_prefix_error(error, "%s: ", source->name);
        return false;
    }
    g_autofree char *line =
        g_strdup_printf("labels: %s: %" PRId64 " rows, %u classes%s", source->name,
                        data->rows - data->unlabelled_rows, data->class_names->len,
                        source->matrix.columns > 0 ? "" : source->reading->str);
    g_ptr_array_add(data->readings, one_line(line));
    if (data->unlabelled_rows > 0)
        g_ptr_array_add(data->warnings,
                        g_strdup_printf("%s: samples with no label, which the scores leave out: "
                                        "%" PRId64,
                                        source->name, data->unlabelled_rows));
    return true;
}

static bool assemble(dataset *data, const reader *input, GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    if (!pick_views(input, picked, error))
        return false;
    join joined = {.view_count = (int)picked->len, .warnings = data->warnings};
    const table *labels = pick_labels(input, picked);
    if (!labels && input->options->labels)
        return FAIL(error, "%s: no labels found; name them with --label-column or --label-variable",
                    input->options->labels);
    joined.tables = (table **)picked->pdata;
    joined.table_count = (int)picked->len;
    if (!join_tables(&joined, error))
        return false;
    data->rows = joined.rows;
    data->ids = joined.ids;
    for (int v = 0; v < joined.view_count; v++)
        if (!add_view(data, joined.tables[v], error))
            return false;
    if (labels && !add_labels(data, &joined, labels, error))
        return false;

    for (guint i = input->tables->len; i-- > 0;)
        if (!g_ptr_array_find(picked, input->tables->pdata[i], NULL))
            g_ptr_array_remove_index(input->tables, i);
    return true;
}

dataset *dataset_load(const char *const *paths, const input_options *options, GError **error)
{
    if (!paths || !paths[0]) {
        error_set(error, TOOL_ERROR_USAGE, "no VIEW file was given");
        return NULL;
    }
    g_auto(reader) input;
    reader_init(&input, options);
    g_autoptr(dataset) data = g_new0(dataset, 1);
    data->class_names = g_ptr_array_new_with_free_func(g_free);
    data->readings = g_ptr_array_new_with_free_func(g_free);
    data->warnings = g_ptr_array_ref(input.warnings);
    data->storage = g_ptr_array_ref(input.tables);
    if (!check_options(options, error) || !read_files(&input, paths, error) ||
        !check_found(&input, error) || !assemble(data, &input, error))
        return NULL;
    return g_steal_pointer(&data);
}

void dataset_free(dataset *data)
{
    if (!data)
        return;
    g_free(data->labels);
    g_ptr_array_unref(data->class_names);
    g_ptr_array_unref(data->readings);
    g_ptr_array_unref(data->warnings);
    g_ptr_array_unref(data->storage);
    g_free(data);
}

const char *dataset_id(const dataset *data, int64_t row, dataset_id_buffer *number)
{
    if (data->ids)
        return data->ids[row];
    g_snprintf(number->text, sizeof number->text, "%" PRId64, row);
    return number->text;
}
