#include "input/dataset.h"

#include "input/classes.h"
#include "input/formats.h"
#include "input/join/join.h"
#include "input/join/orientation.h"
#include "input/picking.h"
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

/* ---- Reading -------------------------------------------------------------------------------- */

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

/* ---- Assembling ----------------------------------------------------------------------------- */

static void take_view(dataset *data, table *part)
{
    int32_t index = data->view_count++;
    dataset_view *view = &data->views[index];
    *view = (dataset_view){.matrix = part->matrix,
                           .table = table_describe(part),
                           .gaps = CORREGEN_INIT(view->gaps),
                           .name = part->name,
                           .path = part->path,
                           .features = part->features,
                           .source = part};
    view->matrix.missing_cells = 1;
    view->table.ids = view->table.keys = NULL;
    data->matrices[index] = view->table.matrix = &view->matrix;
    data->tables[index] = &view->table;
}

bool dataset_count_gaps(dataset *data, const corregen_settings *settings, GPtrArray *warnings,
                        GError **error)
{
    for (int32_t v = 0; v < data->view_count; v++)
        if (!library_ok(corregen_count_gaps(data->tables[v], v, settings, WARNINGS_INTO(warnings),
                                            &data->views[v].gaps),
                        error))
            return false;
    return true;
}

/* `number` is what the user knows it by. */
static void describe_view(dataset *data, int32_t index, int32_t number)
{
    const dataset_view *view = &data->views[index];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "view %d: %s: %" PRId64 " rows", number, view->name, data->rows);
    if (view->gaps.absent_rows > 0)
        g_string_append_printf(line, " (%" PRId64 " absent)", view->gaps.absent_rows);
    g_string_append_printf(line, ", %" PRId64 " columns%s", view->matrix.columns,
                           view->source->reading->str);
    if (view->matrix.kind == CORREGEN_CSR)
        g_string_append_printf(line, ", sparse with %" PRId64 " entries",
                               view->matrix.row_starts[data->rows]);
    if (view->gaps.missing_cells > 0)
        g_string_append_printf(line, ", missing cells: %" PRId64, view->gaps.missing_cells);
    g_ptr_array_add(data->readings, one_line(line->str));
}

static bool add_view(dataset *data, table *part, GError **error)
{
    /* Before the rows move, so that a bad cell is named by its row in the file. */
    corregen_table given = table_describe(part);
    if (part->sources && !library_ok(corregen_count_gaps(&given, 0, NULL, NULL, NULL), error))
        return false;
    if (!table_gather_rows(part, data->rows, error))
        return FAIL_WITHIN(error, part->name);
    take_view(data, part);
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

static bool check_ids(const table *part, GError **error)
{
    return !part->id_fault || FAIL(error, "%s: %s", part->path, part->id_fault->message);
}

/* Once it is known which names are the samples', they must be fit for that. */
static bool settle_ids(const reader *input, const GPtrArray *views, GError **error)
{
    bool is_open = !input->options->transpose && !input->options->no_transpose;
    if (is_open && !orient_views((table **)views->pdata, (int)views->len, input->warnings, error))
        return false;
    for (guint i = 0; i < input->tables->len; i++)
        if (!check_ids(input->tables->pdata[i], error))
            return false;
    return true;
}

static bool assemble(dataset *data, const reader *input, const corregen_names *fitted,
                     GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    if (!pick_views(input, picked, error) || !settle_ids(input, picked, error) ||
        (fitted && !pick_as_fitted(picked, fitted, data->warnings, error)))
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
    if (!dataset_count_gaps(data, NULL, data->warnings, error))
        return false;
    for (int v = 0; v < joined.view_count; v++)
        describe_view(data, v, v);
    if (labels && !add_labels(data, &joined, labels, error))
        return false;

    for (guint i = input->tables->len; i-- > 0;)
        if (!g_ptr_array_find(picked, input->tables->pdata[i], NULL))
            g_ptr_array_remove_index(input->tables, i);
    return true;
}

static dataset *dataset_new(const reader *input)
{
    dataset *data = g_new0(dataset, 1);
    data->class_names = g_ptr_array_new_with_free_func(g_free);
    data->readings = g_ptr_array_new_with_free_func(g_free);
    data->warnings = g_ptr_array_ref(input->warnings);
    data->storage = g_ptr_array_ref(input->tables);
    return data;
}

static bool read_all(reader *input, const char *const *paths, GError **error)
{
    if (!paths || !paths[0])
        return FAIL_USAGE(error, "no VIEW file was given");
    return input_options_check(input->options, error) && read_files(input, paths, error) &&
           check_found(input, error);
}

dataset *dataset_load(const char *const *paths, const input_options *options,
                      const corregen_names *fitted, GError **error)
{
    g_auto(reader) input;
    reader_init(&input, options);
    g_autoptr(dataset) data = dataset_new(&input);
    if (!read_all(&input, paths, error) || !assemble(data, &input, fitted, error))
        return NULL;
    return g_steal_pointer(&data);
}

static bool assemble_pile(dataset *pile, table *view, int32_t number, GError **error)
{
    join alone = {&view, 1, 1, .warnings = pile->warnings};
    if (!check_ids(view, error) || !join_tables(&alone, error))
        return false;
    pile->rows = alone.rows;
    pile->ids = alone.ids;
    if (!add_view(pile, view, error) || !dataset_count_gaps(pile, NULL, pile->warnings, error))
        return false;
    describe_view(pile, 0, number);
    return true;
}

bool dataset_load_piles(const char *const *paths, const input_options *options, dataset *piles[2],
                        GError **error)
{
    g_auto(reader) input;
    reader_init(&input, options);
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    if (!read_all(&input, paths, error) || !pick_views(&input, picked, error))
        return false;
    if (picked->len != 2)
        return FAIL(error, "the input has %u view%s, and match needs two; --views picks them",
                    picked->len, picked->len == 1 ? "" : "s");
    for (int32_t v = 0; v < 2; v++)
        if (!assemble_pile(piles[v] = dataset_new(&input), picked->pdata[v], v, error))
            return false;
    return true;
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

dataset *dataset_borrow_views(const dataset *data, const corregen_names *fitted, GError **error)
{
    g_autoptr(dataset) copy = g_new(dataset, 1);
    *copy = (dataset){.rows = data->rows,
                      .class_names = g_ptr_array_new(),
                      .readings = g_ptr_array_new(),
                      .warnings = g_ptr_array_ref(data->warnings),
                      .storage = g_ptr_array_new_with_free_func((GDestroyNotify)table_free)};
    for (int32_t v = 0; v < data->view_count; v++) {
        const table *lender = data->views[v].source;
        table *part = table_new(lender->name);
        part->path = lender->path;
        part->view_name = lender->view_name;
        part->matrix = lender->matrix;
        part->features = lender->features;
        g_ptr_array_add(copy->storage, part);
    }
    if (!pick_as_fitted(copy->storage, fitted, copy->warnings, error))
        return NULL;
    for (guint v = 0; v < copy->storage->len; v++)
        take_view(copy, copy->storage->pdata[v]);
    return g_steal_pointer(&copy);
}

const char *dataset_id(const dataset *data, int64_t row, dataset_id_buffer *number)
{
    if (data->ids)
        return data->ids[row];
    g_snprintf(number->text, sizeof number->text, "%" PRId64, row);
    return number->text;
}
