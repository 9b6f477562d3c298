/* Training, in seconds and as a share of the machine's sgemm rate. */
#include "bench.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

extern char **environ;

enum {
    VIEWS = 2,
    ROWS = 4096, /* whole batches of every size tried */
    ENDLESS = 100000
};

static int64_t view_columns(int view)
{
    return view == 0 ? FIRST_COLUMNS : OTHER_COLUMNS;
}

static double number(const corregen_settings *settings, const char *key)
{
    double value = 0;
    check(corregen_settings_get_number(settings, key, &value));
    return value;
}

/* The FLOP of one row's way through the weights of all the views, zeros included. */
typedef struct row_flop {
    double first_layers;
    double later_layers;
    double predictors;
    double similarities;
} row_flop;

static row_flop count_flop(const corregen_settings *settings)
{
    char hidden[CORREGEN_SETTING_CAPACITY];
    check(corregen_settings_get(settings, "hidden", hidden, sizeof hidden));
    const double embedding = number(settings, "embedding");
    row_flop flop = {.predictors = 2 * embedding * 4 * embedding * 2 * VIEWS,
                     .similarities =
                         2 * VIEWS * VIEWS * number(settings, "batch_size") * embedding};
    char *rest = hidden;
    double width = strtod(rest, &rest);
    for (int view = 0; view < VIEWS; view++)
        flop.first_layers += 2 * (double)view_columns(view) * width;
    while (*rest == ',') {
        const double inputs = width;
        width = strtod(rest + 1, &rest);
        flop.later_layers += 2 * VIEWS * inputs * width;
    }
    flop.later_layers += 2 * VIEWS * width * embedding;
    return flop;
}

/* A layer runs forward twice, online and target, and has two gradients; the first needs one. */
static double step_flop(row_flop flop)
{
    return 3 * flop.first_layers + 4 * flop.later_layers + 3 * flop.predictors +
           2 * flop.similarities;
}

/* A guided epoch also embeds every row. */
static double run_flop(const corregen_settings *settings)
{
    const row_flop flop = count_flop(settings);
    const double epochs = number(settings, "epochs");
    const double guided = epochs - number(settings, "guide_epoch");
    return SAMPLES * (epochs * step_flop(flop) +
                      guided * (flop.first_layers + flop.later_layers + flop.predictors));
}

static void run_tool(const bench *b, const char *tool, const char *file)
{
    char threads[16];
    char out[PATH_MAX];
    snprintf(threads, sizeof threads, "%d", b->threads);
    snprintf(out, sizeof out, "%s/scene15", b->folder);
    const char *arguments[] = {tool, "fit", file,        "--preset", "paper", "--views", "1,0",
                               "-k", "15",  "--threads", threads,    "--out", out,       NULL};
    pid_t child = 0;
    int status = 0;
    const int error = posix_spawn(&child, tool, NULL, NULL, (char *const *)arguments, environ);
    if (error != 0)
        give_up(tool, strerror(error));
    if (waitpid(child, &status, 0) < 0 || status != 0)
        give_up(tool, "the fit failed");
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

void bench_scene15(const bench *b, const char *tool, const char *file)
{
    const double start = now();
    run_tool(b, tool, file);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    const double seconds =
        b->threads == 1 ? seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime) : now() - start;
    corregen_settings *settings = new_settings(b, "paper");
    const double flop = run_flop(settings);
    printf("\npaper on Scene15: %.1f s, peak memory %.0f MB, %.1f TFLOP at %.0f%% of sgemm\n\n",
           seconds, (double)usage.ru_maxrss * 1024 / 1e6, flop / 1e12,
           100 * flop / seconds / b->sgemm_rate);
    corregen_settings_free(settings);
}

static corregen_status time_step(void *watch, corregen_trainer *trainer,
                                 const corregen_progress *progress)
{
    (void)trainer;
    return progress->epoch_ended || lap(watch) ? CORREGEN_OK : CORREGEN_STOPPED;
}

static double step_seconds(const corregen_settings *settings)
{
    float *values[VIEWS];
    corregen_matrix matrices[VIEWS];
    const corregen_matrix *views[VIEWS];
    for (int view = 0; view < VIEWS; view++) {
        values[view] = generate_view(view, ROWS, view_columns(view));
        matrices[view] = corregen_matrix_of(values[view], ROWS, view_columns(view));
        views[view] = &matrices[view];
    }
    stopwatch watch = {0};
    const corregen_callbacks callbacks = {
        .size = sizeof callbacks, .user = &watch, .progress = time_step};
    corregen_data *data = NULL;
    corregen_trainer *trainer = NULL;
    check(corregen_data_create(views, VIEWS, NULL, &data));
    check(corregen_trainer_create(settings, data, &callbacks, NULL, &trainer));
    const corregen_status status = corregen_trainer_run(trainer);
    check(status == CORREGEN_STOPPED ? CORREGEN_OK : status);
    corregen_trainer_free(trainer);
    corregen_data_free(data);
    for (int view = 0; view < VIEWS; view++)
        free(values[view]);
    return median_lap(&watch);
}

/* A step after warm-up. A batch of 0 keeps the preset's. */
static void print_step(const bench *b, const char *preset, int batch)
{
    corregen_settings *settings = new_settings(b, preset);
    set(settings, "warmup_epochs", 0);
    set(settings, "epochs", ENDLESS);
    set(settings, "guide_epoch", ENDLESS);
    if (batch > 0)
        set(settings, "batch_size", batch);
    const double rows = number(settings, "batch_size");
    const double seconds = step_seconds(settings);
    printf("%-7s step, batch %4.0f: %7.2f ms, %3.0f%% of sgemm\n", preset, rows, 1e3 * seconds,
           100 * rows * step_flop(count_flop(settings)) / seconds / b->sgemm_rate);
    corregen_settings_free(settings);
}

void bench_steps(const bench *b)
{
    print_step(b, "paper", 0);
    for (int batch = 128; batch <= 2048; batch *= 2)
        print_step(b, "compact", batch);
}
