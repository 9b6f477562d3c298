#include "input/dataset.h"

#include "input/classes.h"
#include "input/formats.h"
#include "input/join/join.h"
#include "input/join/orientation.h"
#include "input/table/missing.h"
#include "input/table/rearrange.h"

#include <inttypes.h>

/* ---- Options -------------------------------------------------------------------------------- */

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
         "no table or obs has that column"},
        {"--label-column", options->label_column, false,
         "no table or obs has such a column of classes"},
        {"--drop-columns", options->drop_columns, true, "no CSV or TSV file has that column"},
        {"--view-variables", options->view_variables, true,
         "no .mat or .npz file has that variable"},
        {"--label-variable", options->label_variable, false,
         "no .mat or .npz file has that variable"},
        {"--layer", options->layers, true, "no AnnData has that layer"},
        {"--obsm", options->obsm, true, "no AnnData has that entry"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        if (!named[i].value)
            continue;
        g_auto(GStrv) values = g_strsplit(named[i].value, ",", named[i].is_list ? -1 : 1);
        const char *offers = g_hash_table_lookup(input->offers, named[i].option);
        for (char **value = values; *value; value++)
            if (!reader_has_found(input, named[i].option, *value))
                return FAIL_USAGE(error, "%s %s: %s%s%.400s", named[i].option, *value,
                                  named[i].what, offers ? "; there are " : "",
                                  offers ? offers : "");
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
        if (!read_any_format(input, labels, error))
            return false;
        input->wants_labels = false;
        input->label_count = ((table *)input->tables->pdata[0])->matrix.rows;
    }
    for (; *paths; paths++)
        if (!read_any_format(input, *paths, error))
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

/* Returns the first table whose labels count, and adds it to `picked` if it is not among them.
 * Later lists of labels with ids are added too, as they may know other samples. */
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
    for (guint i = 0; i < input->tables->len; i++) {
        table *other = input->tables->pdata[i];
        bool is_list = other->ids && other->matrix.columns == 0;
        if (!other->labels || (wanted && !g_str_equal(other->path, wanted)) || (source && !is_list))
            continue;
        g_ptr_array_add(picked, other);
        source = source ? source : other;
    }
    return source;
}

/* ---- Assembling ----------------------------------------------------------------------------- */

static dataset_view view_of(table *part)
{
    dataset_view view = {.matrix = part->matrix,
                         .missing_cells = part->matrix.missing_cells,
                         .name = part->name,
                         .path = part->path,
                         .features = part->features,
                         .source = part};
    for (int64_t row = 0; row < view.matrix.rows; row++)
        view.absent_rows += !view.matrix.present[row];
    if (view.absent_rows == 0)
        view.matrix.present = NULL;
    return view;
}

static void describe_view(dataset *data, int32_t index)
{
    const dataset_view *view = &data->views[index];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "view %d: %s: %" PRId64 " rows", index, view->name, data->rows);
    if (view->absent_rows > 0)
        g_string_append_printf(line, " (%" PRId64 " absent)", view->absent_rows);
    g_string_append_printf(line, ", %" PRId64 " columns%s", view->matrix.columns,
                           view->source->reading->str);
    if (view->matrix.kind == CORREGEN_CSR)
        g_string_append_printf(line, ", sparse with %" PRId64 " entries",
                               view->matrix.row_starts[data->rows]);
    if (view->missing_cells > 0) {
        double cells = (double)(data->rows - view->absent_rows) * (double)view->matrix.columns;
        g_string_append_printf(line, ", missing cells: %" PRId64, view->missing_cells);
        g_ptr_array_add(data->warnings,
                        g_strdup_printf("%s: missing cells, which the model fills in: %" PRId64
                                        " (%.3g%%)",
                                        view->name, view->missing_cells,
                                        100 * (double)view->missing_cells / cells));
    }
    g_ptr_array_add(data->readings, one_line(line->str));
}

static bool add_view(dataset *data, table *part, GError **error)
{
    int32_t index = data->view_count;
    if (!table_find_missing(part, error) || !table_gather_rows(part, data->rows, error)) {
        g_prefix_error(error, "view %d, %s: ", index, part->name);
        return false;
    }
    data->views[index] = view_of(part);
    data->matrices[index] = &data->views[index].matrix;
    data->view_count++;
    describe_view(data, index);
    return true;
}

static bool add_labels(dataset *data, const join *joined, const table *source, GError **error)
{
    if (!classes_assign(data, joined->tables, joined->table_count, error))
        return FAIL_WITHIN(error, source->name);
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

/* Once it is known which names are the samples', they must be fit for that. */
static bool settle_ids(const reader *input, const GPtrArray *views, GError **error)
{
    bool is_open = !input->options->transpose && !input->options->no_transpose;
    if (is_open && !orient_views((table **)views->pdata, (int)views->len, input->warnings, error))
        return false;
    for (guint i = 0; i < input->tables->len; i++) {
        const table *part = input->tables->pdata[i];
        if (part->id_fault)
            return FAIL(error, "%s: %s", part->path, part->id_fault->message);
    }
    return true;
}

static bool assemble(dataset *data, const reader *input, GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    if (!pick_views(input, picked, error) || !settle_ids(input, picked, error))
        return false;
    join joined = {.view_count = (int)picked->len,
                   .loose_ids = input->options->loose_ids,
                   .warnings = data->warnings};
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
    if (!input_options_check(options, error) || !read_files(&input, paths, error) ||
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

dataset *dataset_borrow_views(const dataset *data)
{
    dataset *copy = g_new(dataset, 1);
    *copy = (dataset){.rows = data->rows,
                      .view_count = data->view_count,
                      .class_names = g_ptr_array_new(),
                      .readings = g_ptr_array_new(),
                      .warnings = g_ptr_array_ref(data->warnings),
                      .storage = g_ptr_array_new_with_free_func((GDestroyNotify)table_free)};
    for (int32_t v = 0; v < data->view_count; v++) {
        const table *lender = data->views[v].source;
        table *part = table_new(lender->name);
        part->path = lender->path;
        part->matrix = lender->matrix;
        part->features = lender->features;
        g_ptr_array_add(copy->storage, part);
        copy->views[v] = view_of(part);
        copy->matrices[v] = &copy->views[v].matrix;
    }
    return copy;
}

bool dataset_select_columns(dataset *data, int32_t view, const int64_t *places, int64_t count,
                            GError **error)
{
    table *part = data->views[view].source;
    bool changes = count != part->matrix.columns;
    for (int64_t i = 0; i < count; i++)
        changes = changes || places[i] != i;
    if (!changes)
        return true;
    bool done =
        table_pick_columns(part, part, places, count, error) && table_find_missing(part, error);
    data->views[view] = view_of(part);
    return done || FAIL_WITHIN(error, part->name);
}

const char *dataset_id(const dataset *data, int64_t row, dataset_id_buffer *number)
{
    if (data->ids)
        return data->ids[row];
    g_snprintf(number->text, sizeof number->text, "%" PRId64, row);
    return number->text;
}
