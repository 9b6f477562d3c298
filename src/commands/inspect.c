#include "commands/commands.h"
#include "input/dataset.h"

#include <inttypes.h>
#include <stdio.h>

static bool inspect(const arguments *args, GError **error)
{
    if (!args->files[0])
        return FAIL_USAGE(error, "no files given; see `corregen inspect --help`");
    g_autoptr(dataset) input = dataset_load((const char *const *)args->files, &args->input, error);
    if (!input)
        return false;
    for (guint i = 0; i < input->readings->len; i++)
        puts(input->readings->pdata[i]);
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
                "  corregen inspect fourier.csv karhunen.csv --header --label-column last\n",
    .options = OPTIONS_INPUT,
    .run = inspect,
};
