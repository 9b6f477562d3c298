#include "cli/progress_bar.h"

#include <inttypes.h>
#include <math.h>

#define TERMINAL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define LOG_INTERVAL      (30 * G_TIME_SPAN_SECOND)

static char *time_left(const progress_bar *bar, const corregen_progress *progress, gint64 now)
{
    double per_step = (double)(now - bar->paced_at) / G_TIME_SPAN_SECOND /
                      (double)(progress->step - bar->paced_step);
    long seconds = lround(ceil(per_step * (double)(progress->steps - progress->step)));
    if (seconds >= 3600)
        return g_strdup_printf("%ld h %ld min", seconds / 3600, seconds / 60 % 60);
    if (seconds >= 60)
        return g_strdup_printf("%ld min %ld s", seconds / 60, seconds % 60);
    return g_strdup_printf("%ld s", seconds);
}

static void show(const progress_bar *bar, const corregen_progress *progress, gint64 now)
{
    g_autofree char *left = time_left(bar, progress, now);
    g_autofree char *figures =
        g_strdup_printf("%3" PRId64 "%%, %s left, epoch %" PRId64 "/%" PRId64,
                        100 * progress->step / progress->steps, left,
                        MIN(progress->epoch + 1, progress->epochs), progress->epochs);
    if (!bar->out->live) {
        console_note(bar->out, "%s %s", bar->label, figures);
        return;
    }
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    int filled = (int)(width * progress->step / progress->steps);
    g_autofree char *line =
        g_strdup_printf("%s [%-*.*s] %s", bar->label, width, filled, full, figures);
    console_status(bar->out, line);
}

void progress_bar_update(progress_bar *bar, const corregen_progress *progress)
{
    gint64 now = g_get_monotonic_time();
    if (!bar->paced_at && !bar->out->live)
        bar->shown_at = now;
    /* Warm-up skips the E-step, so its pace says little about the steps after it. */
    if (!bar->paced_at || bar->warming_up != (bool)progress->warming_up) {
        bar->paced_at = now;
        bar->paced_step = progress->step;
        bar->warming_up = progress->warming_up;
    }
    gint64 interval = bar->out->live ? TERMINAL_INTERVAL : LOG_INTERVAL;
    if (progress->step > bar->paced_step && now - bar->shown_at >= interval) {
        show(bar, progress, now);
        bar->shown_at = now;
    }
}
