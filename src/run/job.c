#include "run/job.h"

#include "cli/interrupt.h"

#include <inttypes.h>

bool job_init(job *work, const arguments *args, GError **error)
{
    work->args = args;
    work->started = g_get_monotonic_time();
    console_init(&work->out, args->quiet);
    progress_bar_init(&work->bar, &work->out);
    if (!request_init(&work->asked, args, error))
        return false;
    if (!args->files[0])
        return FAIL_USAGE(error, "no files given; see `corregen %s --help`", args->command);
    if (!args->out || !*args->out)
        return FAIL_USAGE(error, "%s needs --out DIR, the folder for the results", args->command);
    return true;
}

static bool has_note(const dataset *input, const char *name)
{
    for (guint i = 0; input && i < input->notes->len; i++)
        if (g_str_equal(g_array_index(input->notes, dataset_note, i).name, name))
            return true;
    return false;
}

static bool check_pictures(const job *work, GError **error)
{
    const char *name = work->args->pictures;
    return !name || has_note(work->input, name) || has_note(work->second_pile, name) ||
           FAIL_USAGE(error,
                      "--pictures %s: neither --samples nor a view has such a column of text",
                      name);
}

static bool check_input(const job *work, GError **error)
{
    const dataset *input = work->input;
    const bool needs_pairs =
        g_strv_contains((const char *[]){"audit", "evaluate", NULL}, work->args->command);
    if (input->view_count < 2 && needs_pairs)
        return FAIL(error, "%s is the only view, and %s needs two or more", input->views[0].name,
                    work->args->command);
    int64_t clusters = (int64_t)setting_number(work->asked.settings, "clusters");
    if (clusters > input->rows)
        return FAIL(error, "-k is %" PRId64 ", but %s has only %" PRId64 " rows", clusters,
                    input->views[0].name, input->rows);
    g_auto(GStrv) weights =
        g_strsplit(work->args->view_weights ? work->args->view_weights : "", ",", -1);
    if (*weights && g_strv_length(weights) != (guint)input->view_count)
        return FAIL_USAGE(error, "--view-weights needs a weight for each of the %d views",
                          input->view_count);
    if (work->args->keep_labels && !input->labels.of_row)
        return FAIL_USAGE(error, "--keep-labels needs labels; give --labels or --label-column");
    return true;
}

bool job_read(job *work, char *const *views, const corregen_model *model, GError **error)
{
    console_status(&work->out, "reading");
    work->input = dataset_load((const char *const *)views, &work->args->input,
                               corregen_model_names(model), error);
    if (!work->input || !check_input(work, error) || !check_pictures(work, error))
        return false;
    work->data = dataset_open(work->input, error);
    return work->data != NULL;
}

bool job_read_piles(job *work, GError **error)
{
    console_status(&work->out, "reading");
    dataset *piles[2] = {NULL, NULL};
    bool done = dataset_load_piles((const char *const *)work->args->files, &work->args->input,
                                   piles, error);
    work->input = piles[0];
    work->second_pile = piles[1];
    for (guint i = 0; done && i < piles[1]->readings->len; i++)
        g_ptr_array_add(piles[0]->readings, g_strdup(piles[1]->readings->pdata[i]));
    return done && check_pictures(work, error);
}

bool job_open_folder(job *work, GError **error)
{
    const arguments *args = work->args;
    work->folder = folder_open(args->out, result_files(args->command), error);
    if (!work->folder)
        return false;
    for (char **file = args->files; *file; file++)
        if (!folder_spares(work->folder, *file, error))
            return false;
    const char *const others[] = {args->input.labels, args->input.batch, args->input.samples,
                                  args->input.partner_samples, args->known};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i] && !folder_spares(work->folder, others[i], error))
            return false;
    return results_check_folder(args->out, args->command, error);
}

static corregen_status show_or_stop(void *bar, const char *stage, double done)
{
    progress_bar_update(bar, stage, done);
    return interrupt_requested() ? CORREGEN_STOPPED : CORREGEN_OK;
}

void job_watch(job *work)
{
    corregen_watcher watcher = {
        .size = sizeof watcher, .user = &work->bar, .progress = show_or_stop};
    corregen_settings_watch(work->asked.settings, &watcher);
    interrupt_catch();
}

void job_announce(job *work)
{
    const dataset *input = work->input;
    for (guint i = 0; i < input->readings->len; i++)
        console_note(&work->out, "%s", (const char *)input->readings->pdata[i]);
    corregen_review_system(WARNINGS_INTO(input->warnings));
    console_warn_all(&work->out, input->warnings);
}

void job_start_writing(job *work)
{
    corregen_settings_watch(work->asked.settings, NULL);
    console_status(&work->out, "writing the results");
}

void job_clear(job *work)
{
    folder_free(work->folder);
    corregen_data_free(work->data);
    dataset_free(work->input);
    dataset_free(work->second_pile);
    request_clear(&work->asked);
    console_clear(&work->out);
}

double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
}
