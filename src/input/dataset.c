#include "input/dataset.h"

#include "input/formats.h"
#include "input/join/join.h"
#include "input/join/orientation.h"
#include "input/picking.h"
#include "input/table/labels.h"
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
        {"--batch-column", options->batch_column, false,
         "no table or obs has such a column of batches"},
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

static bool read_batches(reader *input, const char *path, GError **error)
{
    const input_options *given = input->options;
    input_options options = *given;
    options.label_variable = given->batch_column ? given->batch_column : (char *)"batch";
    const guint first = input->tables->len;
    const int64_t label_count = input->label_count;
    input->label_count = 0;
    input->options = &options;
    input->wants_labels = input->wants_batches = true;
    const bool done = read_any_format(input, path, error);
    input->options = given;
    input->label_count = label_count;
    input->wants_labels = input->wants_batches = false;
    for (guint i = first; i < input->tables->len; i++)
        if (((table *)input->tables->pdata[i])->labels)
            table_take_labels_as_batches(input->tables->pdata[i]);
    if (reader_has_found(input, "--label-variable", options.label_variable))
        reader_mark_found(input, "--batch-column", options.label_variable);
    return done;
}

static bool read_samples(reader *input, const char *path, GError **error)
{
    const guint first = input->tables->len;
    input->wants_labels = input->wants_notes = true;
    if (!read_any_format(input, path, error))
        return false;
    const table *last = input->tables->pdata[input->tables->len - 1];
    const bool is_table = last->notes->len > 0 || last->batches || input->options->label_column;
    return (input->tables->len > first && is_table) ||
           FAIL(error,
                "%s: --samples takes a CSV or TSV file with a header, or the obs of an .h5ad or "
                ".h5mu file",
                path);
}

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
    for (const char *const *path = paths; *path; path++)
        if (!read_any_format(input, *path, error))
            return false;
    const char *batch = input->options->batch;
    if (batch && !(input->options->batch_column && g_strv_contains(paths, batch)) &&
        !read_batches(input, batch, error))
        return false;
    return !input->options->samples || read_samples(input, input->options->samples, error);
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
    if (!classes_from_labels(&data->labels, joined, error))
        return FAIL_WITHIN(error, source->name);
    g_autofree char *line =
        g_strdup_printf("labels: %s: %" PRId64 " rows, %u classes%s", source->name,
                        data->rows - data->labels.missing, data->labels.names->len,
                        source->matrix.columns > 0 ? "" : source->reading->str);
    g_ptr_array_add(data->readings, one_line(line));
    if (data->labels.missing > 0)
        g_ptr_array_add(data->warnings,
                        g_strdup_printf("%s: samples with no label, which the scores leave out: "
                                        "%" PRId64,
                                        source->name, data->labels.missing));
    return true;
}

static bool add_batches(dataset *data, const join *joined, const table *source, GError **error)
{
    if (!classes_from_batches(&data->batches, joined, error))
        return FAIL_WITHIN(error, source->name);
    g_autofree char *line =
        g_strdup_printf("batches: %s: %" PRId64 " rows, %d batches%s", source->name,
                        data->rows - data->batches.missing, classes_count(&data->batches),
                        source->matrix.columns > 0 ? "" : source->reading->str);
    g_ptr_array_add(data->readings, one_line(line));
    return true;
}

static void add_notes(dataset *data, const join *joined)
{
    for (int t = 0; t < joined->table_count; t++) {
        const table *part = joined->tables[t];
        int32_t view = data->view_count - 1;
        while (view >= 0 && data->views[view].source != part)
            view--;
        for (guint i = 0; i < part->notes->len; i++) {
            const note *own = &g_array_index(part->notes, note, i);
            g_array_append_vals(data->notes, &(dataset_note){own->name, view, own->cells, part}, 1);
        }
        if (view >= 0 || part->notes->len == 0)
            continue;
        g_autofree char *line =
            g_strdup_printf("samples: %s: %" PRId64 " rows, %u columns%s", part->name,
                            part->matrix.rows, part->notes->len, part->reading->str);
        g_ptr_array_add(data->readings, one_line(line));
    }
}

/* `places` has each view's table in the join, or -1 for a view of the fit that is lacking. */
static bool add_views(dataset *data, const join *joined, const corregen_names *fitted,
                      const int32_t *places, GError **error)
{
    const int32_t count = fitted ? fitted_view_count(fitted) : joined->view_count;
    for (int32_t v = 0, next = 0; v < count; v++) {
        if (!fitted || places[v] >= 0) {
            if (!add_view(data, joined->tables[next++], error))
                return false;
            continue;
        }
        g_autofree char *name = g_strdup_printf("view %d", v);
        table *absent = table_new(name);
        g_ptr_array_add(data->storage, absent);
        if (!table_set_absent(absent, data->rows, corregen_names_columns(fitted, v), error))
            return false;
        take_view(data, absent);
    }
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

static void free_unpicked(const reader *input, GPtrArray *picked)
{
    for (guint i = input->tables->len; i-- > 0;)
        if (!g_ptr_array_find(picked, input->tables->pdata[i], NULL))
            g_ptr_array_remove_index(input->tables, i);
}

static bool assemble(dataset *data, const reader *input, const corregen_names *fitted,
                     GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    int32_t places[CORREGEN_MAX_VIEWS] = {0};
    if (!pick_views(input, picked, error) || !settle_ids(input, picked, error) ||
        (fitted && !pick_as_fitted(picked, &(fitted_views){fitted, input->options->lacks, places},
                                   data->warnings, error)))
        return false;
    join joined = {.view_count = (int)picked->len,
                   .loose_ids = input->options->loose_ids,
                   .warnings = data->warnings};
    const table *labels = pick_labels(input, picked);
    if (!labels && input->options->labels)
        return FAIL(error, "%s: no labels found; name them with --label-column or --label-variable",
                    input->options->labels);
    const table *batches = pick_batches_and_notes(input, picked);
    if (!batches && (input->options->batch || input->options->batch_column))
        return FAIL(error,
                    "no batches were found; name their column or variable with --batch-column");
    free_unpicked(input, picked);
    joined.tables = (table **)picked->pdata;
    joined.table_count = (int)picked->len;
    if (!join_tables(&joined, error))
        return false;
    data->rows = joined.rows;
    data->ids = joined.ids;
    if (!add_views(data, &joined, fitted, places, error) ||
        !dataset_count_gaps(data, NULL, data->warnings, error))
        return false;
    for (int v = 0; v < data->view_count; v++)
        describe_view(data, v, v);
    add_notes(data, &joined);
    return (!labels || add_labels(data, &joined, labels, error)) &&
           (!batches || add_batches(data, &joined, batches, error));
}

static dataset *dataset_new(const reader *input)
{
    dataset *data = g_new0(dataset, 1);
    data->notes = g_array_new(false, false, sizeof(dataset_note));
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
    add_notes(pile, &alone);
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
    classes_clear(&data->labels);
    classes_clear(&data->batches);
    g_array_unref(data->notes);
    g_ptr_array_unref(data->readings);
    g_ptr_array_unref(data->warnings);
    g_ptr_array_unref(data->storage);
    g_free(data);
}

dataset *dataset_borrow_views(const dataset *data, const corregen_names *fitted, GError **error)
{
    g_autoptr(dataset) copy = g_new(dataset, 1);
    *copy = (dataset){.rows = data->rows,
                      .notes = g_array_new(false, false, sizeof(dataset_note)),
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
    if (!pick_as_fitted(copy->storage, &(fitted_views){.names = fitted}, copy->warnings, error))
        return NULL;
    for (guint v = 0; v < copy->storage->len; v++)
        take_view(copy, copy->storage->pdata[v]);
    return g_steal_pointer(&copy);
}

const char *dataset_note_text(const dataset_note *column, int64_t row)
{
    const int64_t source = table_source(column->source, row);
    return source < 0 ? "" : column->cells[source];
}

corregen_data *dataset_open(const dataset *data, GError **error)
{
    g_autoptr(corregen_data) opened = NULL;
    const classes *batches = &data->batches;
    if (!library_ok(corregen_data_create(data->matrices, data->view_count, NULL, &opened), error) ||
        (batches->of_row &&
         !library_ok(corregen_data_set_batches(opened, batches->of_row, classes_names(batches),
                                               classes_count(batches)),
                     error)))
        return NULL;
    return g_steal_pointer(&opened);
}

const char *dataset_id(const dataset *data, int64_t row, dataset_id_buffer *number)
{
    if (data->ids)
        return data->ids[row];
    g_snprintf(number->text, sizeof number->text, "%" PRId64, row);
    return number->text;
}
