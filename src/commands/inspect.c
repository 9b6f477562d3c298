#include "commands/commands.h"
#include "input/dataset.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NAMES_SHOWN = 3
};

/* A few names show at a glance whether a table was read the right way round. */
static void print_names(const char *heading, const char *const *names, int64_t count)
{
    g_autoptr(GString) text = g_string_new(heading);
    for (int64_t i = 0; names && i < MIN(count, NAMES_SHOWN); i++)
        g_string_append_printf(text, "%s \"%s\"", i ? "," : "", names[i]);
    if (!names)
        g_string_append(text, " no names, so numbered from 0");
    else if (count > NAMES_SHOWN)
        g_string_append(text, ", ...");
    g_autofree char *line = one_line(text->str);
    puts(line);
}

static bool inspect(const arguments *args, GError **error)
{
    if (!args->files[0])
        return FAIL_USAGE(error, "no files given; see `corregen inspect --help`");
    g_autoptr(dataset) input =
        dataset_load((const char *const *)args->files, &args->input, NULL, error);
    if (!input)
        return false;
    for (guint i = 0; i < input->readings->len; i++)
        puts(input->readings->pdata[i]);
    print_names("samples:", input->ids, input->rows);
    for (int32_t v = 0; v < input->view_count; v++) {
        g_autofree char *heading = g_strdup_printf("features of view %d:", v);
        print_names(heading, input->views[v].features, input->views[v].matrix.columns);
    }
    printf("%" PRId64 " samples in %d view%s\n", input->rows, input->view_count,
           input->view_count == 1 ? "" : "s");
    fflush(stdout);
    for (guint i = 0; i < input->warnings->len; i++)
        fprintf(stderr, "corregen: warning: %s\n", (const char *)input->warnings->pdata[i]);
    return true;
}

const command inspect_command = {
    .name = "inspect",
    .synopsis = "VIEW...",
    .summary = "Say how the files would be read, without training.",
    .examples = "  corregen inspect Scene_15.mat\n"
                "  corregen inspect cells.h5mu --layer counts\n"
                "  corregen inspect fourier.csv karhunen.csv --header --label-column last\n",
    .options = OPTIONS_INPUT,
    .run = inspect,
};
