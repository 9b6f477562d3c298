#include "commands/commands.h"
#include "output/evaluation.h"

enum {
    DEFAULT_RUNS = 5,
    MOST_RUNS = 1000
};

static GArray *parse_shares(const char *option, const char *list, GError **error)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(GStrv) items = g_strsplit(list ? list : "0", ",", -1);
    double share = 0;
    for (char **item = items; *item && argument_number(*item, 0, 1, &share); item++)
        g_array_append_val(shares, share);
    if (shares->len > 0 && shares->len == g_strv_length(items))
        return g_steal_pointer(&shares);
    error_set(error, TOOL_ERROR_USAGE, "%s takes shares from 0 to 1, such as 0,0.2,0.5, not '%s'",
              option, list);
    return NULL;
}

static bool parse_runs(const char *text, guint64 *runs, GError **error)
{
    *runs = DEFAULT_RUNS;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, MOST_RUNS, runs, NULL))
        return FAIL_USAGE(error, "--runs takes a number from 1 to %d, not '%s'", MOST_RUNS, text);
    return true;
}

static void clear_trial(void *run)
{
    json_decref(((trial *)run)->settings);
}

/* Every mismatch with every corruption, each with the same `runs` seeds. */
static GArray *plan_trials(const job *work, size_t runs, GError **error)
{
    g_autoptr(GArray) mismatches = parse_shares("--mismatch", work->args->mismatch, error);
    if (!mismatches)
        return NULL;
    g_autoptr(GArray) corruptions = parse_shares("--corrupt", work->args->corrupt, error);
    if (!corruptions)
        return NULL;

    int64_t first_seed = (int64_t)setting_number(work->asked.settings, "seed");
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(trial));
    g_array_set_clear_func(trials, clear_trial);
    for (guint m = 0; m < mismatches->len; m++)
        for (guint c = 0; c < corruptions->len; c++)
            for (size_t i = 0; i < runs; i++) {
                trial run = {.level = {g_array_index(mismatches, double, m),
                                       g_array_index(corruptions, double, c)},
                             .seed = first_seed + (int64_t)i};
                g_array_append_val(trials, run);
            }
    return trials;
}

static bool use_labels(job *work, GError **error)
{
    if (!work->input->labels.of_row)
        return FAIL_USAGE(error, "evaluate needs the true classes: give --labels FILE");
    return request_gives(&work->asked, "clusters") ||
           library_ok(corregen_settings_set_number(work->asked.settings, "clusters",
                                                   work->input->labels.names->len),
                      error);
}

static bool run_trials(job *work, trial *trials, size_t count, size_t runs, GError **error)
{
    for (size_t done = 1; done <= count; done++) {
        g_snprintf(work->bar.prefix, sizeof work->bar.prefix, "run %zu/%zu: ", done, count);
        if (!trial_run(&trials[done - 1], work, error))
            return false;
        if (done % runs != 0 || work->args->quiet)
            continue;
        console_status(&work->out, NULL);
        if (done == runs)
            evaluation_print_heading();
        evaluation_print_row(&trials[done - runs], runs);
    }
    return true;
}

static bool evaluate(const arguments *args, GError **error)
{
    if (args->input.batch || args->input.batch_column)
        return FAIL_USAGE(error, "evaluate follows the paper's noise, which knows no batches");
    g_auto(job) work = {0};
    guint64 runs = 0;
    if (!job_init(&work, args, error) || !parse_runs(args->runs, &runs, error))
        return false;
    g_autoptr(GArray) plan = plan_trials(&work, runs, error);
    if (!plan || !job_read(&work, args->files, NULL, error) || !use_labels(&work, error) ||
        !job_open_folder(&work, error))
        return false;
    job_watch(&work);
    job_announce(&work);
    trial *trials = &g_array_index(plan, trial, 0);
    return run_trials(&work, trials, plan->len, runs, error) &&
           evaluation_publish(&work, trials, plan->len, runs, error);
}

const command evaluate_command = {
    .name = "evaluate",
    .synopsis = "VIEW... --labels FILE --out DIR",
    .summary = "Swap and corrupt rows as the paper does, fit, and tabulate the scores.",
    .examples = "  corregen evaluate a.npy b.npy --labels y.npy --mismatch 0,0.2,0.5 --out table\n"
                "  corregen evaluate Scene_15.mat --views 1,0 --mismatch 0.2 --corrupt 0.2 \\\n"
                "      --preset compact --set posterior=identity --set softmax=row --out infonce\n",
    .options = OPTIONS_INPUT | OPTIONS_RUN | OPTIONS_CLUSTERS | OPTIONS_PRESET | OPTIONS_NOISE,
    .run = evaluate,
};
