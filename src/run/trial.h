/* One run of `evaluate`: add noise, fit, and score against what the noise is known to have done. */
#ifndef RUN_TRIAL_H
#define RUN_TRIAL_H

#include "run/job.h"
#include "run/noise.h"

#include <jansson.h>

typedef enum measure {
    MEASURE_ACC,
    MEASURE_NMI,
    MEASURE_ARI,
    MEASURE_CAR,
    MEASURE_AUC,
    MEASURE_MISMATCH_RATE,
    MEASURE_SECONDS,
    MEASURE_COUNT
} measure;

typedef struct trial {
    noise_level level;
    int64_t seed;
    /* NaN where undefined. Those about pairs are means over the views from 1 up. */
    double measures[MEASURE_COUNT];
    json_t *settings; /* the concrete ones; the caller releases them */
} trial;

/* Reads the level and the seed, and fills in the rest. */
bool trial_run(trial *run, job *work, GError **error);

#endif
