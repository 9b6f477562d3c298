/* Training's progress and time left: a bar on a terminal, and an occasional line in a log. */
#ifndef CLI_PROGRESS_BAR_H
#define CLI_PROGRESS_BAR_H

#include "cli/console.h"

#include <corregen.h>

typedef struct progress_bar {
    console *out;
    const char *label;
    gint64 shown_at;
    /* The time left is extrapolated from the steps since this moment. 0 until the first update. */
    gint64 paced_at;
    int64_t paced_step;
    bool warming_up;
} progress_bar;

void progress_bar_update(progress_bar *bar, const corregen_progress *progress);

#endif
