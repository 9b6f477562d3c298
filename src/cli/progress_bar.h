/* A long stage's progress and time left: a bar on a terminal, and an occasional line in a log. */
#ifndef CLI_PROGRESS_BAR_H
#define CLI_PROGRESS_BAR_H

#include "cli/console.h"

#include <corregen.h>

typedef struct progress_bar {
    console *out;
    char prefix[32]; /* such as "run 2/5: " */
    char stage[32];
    char epoch[48]; /* shown while this stage trains */
    bool warming_up;
    gint64 shown_at;
    /* The time left is extrapolated from the progress since this moment. */
    gint64 paced_at;
    double paced_done;
} progress_bar;

void progress_bar_init(progress_bar *bar, console *out);

/* `done` is the share of the stage, from 0 to 1. */
void progress_bar_update(progress_bar *bar, const char *stage, double done);

/* Tells it what only a trainer knows. */
void progress_bar_follow_training(progress_bar *bar, const corregen_progress *progress);

#endif
