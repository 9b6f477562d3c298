#include "input/dataset.h"

#include "input/join/join.h"
#include "input/join/orientation.h"
#include "input/picking.h"
#include "input/reading.h"
#include "input/stream.h"
#include "input/table/rearrange.h"
#include "input/table/sparse.h"

#include <inttypes.h>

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

bool dataset_count_gaps(dataset *data, const corregen_data *opened,
                        const corregen_settings *settings, GPtrArray *warnings, GError **error)
{
    corregen_status status = CORREGEN_OK;
    for (int32_t v = 0; v < data->view_count && status == CORREGEN_OK; v++) {
        dataset_view *view = &data->views[v];
        if (!table_is_streamed(view->source))
            status = corregen_count_gaps(data->tables[v], v, settings, WARNINGS_INTO(warnings),
                                         &view->gaps);
        else if (opened)
            status = corregen_data_count_gaps(opened, v, view->name, settings,
                                              WARNINGS_INTO(warnings), &view->gaps);
    }
    return library_ok(status, error);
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
    if (part->sources && !table_hold_in_memory(part, error))
        return FAIL_WITHIN(error, part->name);
    /* Before the rows move, so that a bad cell is named by its row in the file. */
    corregen_table given = table_describe(part);
    if (part->sources && !library_ok(corregen_count_gaps(&given, 0, NULL, NULL, NULL), error))
        return false;
    if (!table_gather_rows(part, data->rows, error))
        return FAIL_WITHIN(error, part->name);
    table_drop_zeros(part);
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
    const int count = classes_count(&data->batches);
    g_autofree char *line =
        g_strdup_printf("batches: %s: %" PRId64 " rows, %d batch%s%s", source->name,
                        data->rows - data->batches.missing, count, count == 1 ? "" : "es",
                        source->matrix.columns > 0 ? "" : source->reading->str);
    g_ptr_array_add(data->readings, one_line(line));
    return true;
}

static void add_notes(dataset *data, const join *joined)
{
    for (int t = 0; t < joined->table_count; t++) {
        table *part = joined->tables[t];
        data->samples = part->is_about_samples ? part : data->samples;
        int32_t view = data->view_count - 1;
        while (view >= 0 && data->views[view].source != part)
            view--;
        for (guint i = 0; i < part->notes->len; i++) {
            const note *own = &g_array_index(part->notes, note, i);
            g_array_append_vals(
                data->notes,
                &(dataset_note){own->name, view, own->cells, part->sources, part->path}, 1);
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
    if (!batches && !input->options->for_repair &&
        (input->options->batch || input->options->batch_column))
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
        !dataset_count_gaps(data, NULL, NULL, data->warnings, error))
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

static bool assemble_pile(dataset *pile, const reader *input, table *view, int32_t number,
                          GError **error)
{
    const char *about = number == 0 ? input->options->samples : input->options->partner_samples;
    table *tables[2] = {view};
    join alone = {tables, 1, 1, .loose_ids = input->options->loose_ids, .warnings = pile->warnings};
    for (guint i = 0; about && i < input->tables->len; i++) {
        table *other = input->tables->pdata[i];
        if (other->is_about_samples && g_str_equal(other->path, about) &&
            (!tables[1] || number == 1))
            tables[1] = other;
    }
    alone.table_count += tables[1] != NULL;
    if (!check_ids(view, error) || !table_hold_in_memory(view, error) ||
        !join_tables(&alone, error))
        return false;
    pile->rows = alone.rows;
    pile->ids = alone.ids;
    if (!add_view(pile, view, error) ||
        !dataset_count_gaps(pile, NULL, NULL, pile->warnings, error))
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
        if (!assemble_pile(piles[v] = dataset_new(&input), &input, picked->pdata[v], v, error))
            return false;
    return true;
}

void dataset_free(dataset *data)
{
    if (!data)
        return;
    stream_free(data->stream);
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

bool dataset_hold_in_memory(dataset *data, GError **error)
{
    for (dataset_view *view = data->views; view < data->views + data->view_count; view++) {
        if (!table_hold_in_memory(view->source, error))
            return FAIL_WITHIN(error, view->name);
        view->matrix.values = view->source->matrix.values;
    }
    return true;
}

static bool open_views(dataset *data, corregen_data **opened, GError **error)
{
    for (int32_t v = 0; v < data->view_count; v++)
        if (table_is_streamed(data->views[v].source))
            return stream_open(data, opened, error);
    return library_ok(corregen_data_create(data->matrices, data->view_count, NULL, opened), error);
}

corregen_data *dataset_open(dataset *data, GError **error)
{
    g_autoptr(corregen_data) opened = NULL;
    const classes *batches = &data->batches;
    if (!open_views(data, &opened, error) ||
        (batches->of_row &&
         !library_ok(corregen_data_set_batches(opened, batches->of_row, classes_names(batches),
                                               classes_count(batches)),
                     error)))
        return NULL;
    return g_steal_pointer(&opened);
}
