/* A trainer that tells the progress bar its epoch, and may keep records. */
#ifndef RUN_TRAINING_H
#define RUN_TRAINING_H

#include "run/checkpoint.h"
#include "run/history.h"

/* Must outlive the trainer that is started from it. */
typedef struct training {
    job *work;
    checkpoint *saver; /* or NULL */
    history *past;     /* or NULL */
} training;

/* The trainer of --resume, or else a new one, whose settings `auto` may complete from `data`. */
corregen_trainer *training_start(training *records, const corregen_data *data, GError **error);

#endif
