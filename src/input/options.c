#include "input/options.h"

/* Values are taken as file names are, byte for byte, so that the locale plays no part. */
#define TEXT G_OPTION_ARG_FILENAME
#define FLAG G_OPTION_ARG_NONE

GOptionEntry *input_options_entries(input_options *options)
{
    const GOptionEntry entries[] = {
        {"views", 0, 0, TEXT, &options->views, "Pick and order the views, counted from 0: 1,0",
         "LIST"},
        {"labels", 0, 0, TEXT, &options->labels, "The true classes, used only for scores", "FILE"},
        {"batch", 0, 0, TEXT, &options->batch, "Each sample's batch, donor or site", "FILE"},
        {"samples", 0, 0, TEXT, &options->samples,
         "A table about the samples, such as their captions, for the report", "FILE"},
        {"header", 0, 0, FLAG, &options->header, "Each table's first row names its columns", NULL},
        {"no-header", 0, 0, FLAG, &options->no_header, "Each table's first row is a sample", NULL},
        {"id-column", 0, 0, TEXT, &options->id_column,
         "The column of sample names: a name, a number from 0, last or none", "COLUMN"},
        {"label-column", 0, 0, TEXT, &options->label_column,
         "The column of true classes, also of obs: a name, a number from 0 or last", "COLUMN"},
        {"batch-column", 0, 0, TEXT, &options->batch_column,
         "The column of batches, named in the same way", "COLUMN"},
        {"drop-columns", 0, 0, TEXT, &options->drop_columns, "Columns to leave out: age,3-5,last",
         "LIST"},
        {"transpose", 0, 0, FLAG, &options->transpose, "The views have a column for each sample",
         NULL},
        {"no-transpose", 0, 0, FLAG, &options->no_transpose,
         "The views have a row for each sample, whatever their shapes and names suggest", NULL},
        {"decimal", 0, 0, TEXT, &options->decimal,
         "The tables' decimal mark, where they leave it open: point or comma", "MARK"},
        {"encoding", 0, 0, TEXT, &options->encoding,
         "The tables' encoding, if not UTF-8: windows-1252, utf-16, ...", "NAME"},
        {"view-variables", 0, 0, TEXT, &options->view_variables,
         "The variables of a .mat, .npz or .safetensors file that hold the views", "LIST"},
        {"label-variable", 0, 0, TEXT, &options->label_variable,
         "The variable of a .mat or .npz file that holds the true classes", "NAME"},
        {"layer", 0, 0, TEXT, &options->layers, "The layers of AnnData to read in place of X",
         "LIST"},
        {"obsm", 0, 0, TEXT, &options->obsm, "The entries of AnnData's obsm to read in place of X",
         "LIST"},
        {"loose-ids", 0, 0, FLAG, &options->loose_ids,
         "Join ids that differ only in spelling, as AAAC-1 and aaac.1 do", NULL},
        G_OPTION_ENTRY_NULL,
    };
    return g_memdup2(entries, sizeof entries);
}

GOptionGroup *input_options_group(input_options *options)
{
    GOptionGroup *group =
        g_option_group_new("input", "Input Options:", "Show the input options", NULL, NULL);
    g_autofree GOptionEntry *entries = input_options_entries(options);
    g_option_group_add_entries(group, entries);
    return group;
}

bool input_options_check(const input_options *options, GError **error)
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

input_options input_options_copy(const input_options *options)
{
    input_options copy = *options;
    copy.lacks = copy.partner_samples = NULL;
    g_autofree GOptionEntry *entries = input_options_entries(&copy);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (entry->arg == TEXT)
            *(char **)entry->arg_data = g_strdup(*(char **)entry->arg_data);
    return copy;
}

void input_options_clear(input_options *options)
{
    g_autofree GOptionEntry *entries = input_options_entries(options);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (entry->arg == TEXT)
            g_free(*(char **)entry->arg_data);
    *options = (input_options){0};
}
