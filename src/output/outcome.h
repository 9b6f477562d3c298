/* The results of fit, predict, audit or match, from the library's call to the files in the folder.
 */
#ifndef OUTPUT_OUTCOME_H
#define OUTPUT_OUTCOME_H

#include "report/report.h"
#include "run/job.h"

typedef struct outcome {
    job *work;
    findings found; /* pass &found.results to the library */
    FILE *embedding_file;
    stored_embedding embedding;
} outcome;

/* Opens the job's folder for the results. `result` starts from zeros. */
bool outcome_init(outcome *result, job *work, GError **error);
void outcome_clear(outcome *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

/* Around the library's call that clusters or matches. The embedding goes to its file as it is
 * computed, and is never whole in memory. */
bool outcome_begin_embedding(outcome *result, GError **error);
bool outcome_end_embedding(outcome *result, corregen_status status, GError **error);

/* Each writes the other files, puts them all in place and prints the summary. `settings` are the
 * audit's concrete ones, and only a fit has a `past`, a model file and markers. The model may be
 * freed and set to NULL, to make room for the report. */
bool outcome_publish_audit(outcome *result, const corregen_settings *settings, GError **error);
bool outcome_publish_match(outcome *result, const corregen_settings *settings, GError **error);
bool outcome_publish_clusters(outcome *result, corregen_model **model, const history *past,
                              GError **error);

#endif
