/* The results of fit or predict, from the library's call to the files in the folder. */
#ifndef OUTPUT_OUTCOME_H
#define OUTPUT_OUTCOME_H

#include "report/report.h"
#include "run/job.h"

typedef struct outcome {
    job *work;
    bool with_model;
    findings found; /* pass &found.results to the library between begin and end */
    FILE *embedding;
    map_sample sample;
} outcome;

/* Opens the job's folder for the results. `result` starts from zeros. */
bool outcome_init(outcome *result, job *work, bool with_model, GError **error);
void outcome_clear(outcome *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

/* The embedding goes to its file as the library computes it, and is never whole in memory. */
bool outcome_begin(outcome *result, GError **error);
bool outcome_end(outcome *result, corregen_status status, GError **error);

/* Writes the other files, puts them all in place and prints the summary. `past` may be NULL. */
bool outcome_publish(outcome *result, const corregen_model *model, const history *past,
                     GError **error);

#endif
