#include "cli/progress_bar.h"

#include <inttypes.h>
#include <math.h>

#define TERMINAL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define LOG_INTERVAL      (30 * G_TIME_SPAN_SECOND)

void progress_bar_init(progress_bar *bar, console *out)
{
    *bar = (progress_bar){.out = out, .shown_at = g_get_monotonic_time()};
}

static char *time_left(const progress_bar *bar, double done, gint64 now)
{
    double spent = (double)(now - bar->paced_at) / G_TIME_SPAN_SECOND;
    long seconds = lround(ceil(spent * (1 - done) / (done - bar->paced_done)));
    if (seconds >= 3600)
        return g_strdup_printf("%ld h %ld min", seconds / 3600, seconds / 60 % 60);
    if (seconds >= 60)
        return g_strdup_printf("%ld min %ld s", seconds / 60, seconds % 60);
    return g_strdup_printf("%ld s", seconds);
}

static void show(const progress_bar *bar, double done, gint64 now)
{
    g_autofree char *left = time_left(bar, done, now);
    g_autofree char *figures =
        g_strdup_printf("%3d%%, %s left%s", (int)(100 * done), left, bar->epoch);
    if (!bar->out->live) {
        console_note(bar->out, "%s%s %s", bar->prefix, bar->stage, figures);
        return;
    }
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    g_autofree char *line = g_strdup_printf("%s%s [%-*.*s] %s", bar->prefix, bar->stage, width,
                                            (int)(width * done), full, figures);
    console_status(bar->out, line);
}

static void restart_pace(progress_bar *bar, double done)
{
    bar->paced_at = g_get_monotonic_time();
    bar->paced_done = done;
}

static void begin_stage(progress_bar *bar, const char *stage, double done)
{
    g_strlcpy(bar->stage, stage, sizeof bar->stage);
    bar->epoch[0] = '\0';
    restart_pace(bar, done);
    g_autofree char *line = g_strconcat(bar->prefix, bar->stage, NULL);
    console_status(bar->out, line);
    if (bar->out->live)
        bar->shown_at = 0;
}

void progress_bar_update(progress_bar *bar, const char *stage, double done)
{
    if (strncmp(stage, bar->stage, sizeof bar->stage - 1) != 0)
        begin_stage(bar, stage, done);
    else if (done < bar->paced_done)
        restart_pace(bar, done);
    gint64 now = g_get_monotonic_time();
    gint64 interval = bar->out->live ? TERMINAL_INTERVAL : LOG_INTERVAL;
    if (done > bar->paced_done && now - bar->shown_at >= interval) {
        show(bar, done, now);
        bar->shown_at = now;
    }
}

void progress_bar_follow_training(progress_bar *bar, const corregen_progress *progress)
{
    g_snprintf(bar->epoch, sizeof bar->epoch, ", epoch %" PRId64 "/%" PRId64,
               MIN(progress->epoch + 1, progress->epochs), progress->epochs);
    /* Warm-up skips the E-step, so its pace says little about the steps after it. */
    if (bar->warming_up && !progress->warming_up)
        restart_pace(bar, (double)progress->step / (double)progress->steps);
    bar->warming_up = progress->warming_up;
}
