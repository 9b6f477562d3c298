/* A trainer that shows its progress, stops on an interrupt, and may keep records. */
#ifndef RUN_TRAINING_H
#define RUN_TRAINING_H

#include "cli/progress_bar.h"
#include "run/checkpoint.h"
#include "run/history.h"

/* Must outlive the trainer that is given its callbacks. */
typedef struct training {
    progress_bar bar;
    checkpoint *saver; /* or NULL */
    history *past;     /* or NULL */
} training;

corregen_callbacks training_callbacks(training *watcher);

/* A new trainer. With the preset `auto`, it first completes the asked settings from `data`. */
corregen_trainer *training_create(training *watcher, const request *asked,
                                  const corregen_data *data, GError **error);

#endif
