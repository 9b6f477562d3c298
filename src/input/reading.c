#include "input/reading.h"

#include "input/formats.h"
#include "input/formats/shards/shard_formats.h"
#include "input/options.h"
#include "input/table/labels.h"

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
         "no .mat, .npz or .safetensors file has that variable"},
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
    table *last = input->tables->pdata[input->tables->len - 1];
    const bool is_table = last->notes->len > 0 || last->batches || input->options->label_column;
    last->is_about_samples = true;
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
    const char *const about[] = {input->options->samples, input->options->partner_samples};
    return (!about[0] || read_samples(input, about[0], error)) &&
           (!about[1] || read_samples(input, about[1], error));
}

bool read_all(reader *input, const char *const *paths, GError **error)
{
    if (!paths || !paths[0])
        return FAIL_USAGE(error, "no VIEW file was given");
    return input_options_check(input->options, error) && check_for_loose_shards(paths, error) &&
           read_files(input, paths, error) &&
           (input->options->for_repair || check_found(input, error));
}
