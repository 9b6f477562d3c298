/* The warnings that a run's results call for. */
#ifndef OUTPUT_CAVEATS_H
#define OUTPUT_CAVEATS_H

#include "run/findings.h"
#include "run/job.h"

/* `settings` are the concrete ones. */
void warn_about_empty_rows(job *work, const corregen_settings *settings);
void warn_about_clusters(job *work, const findings *found, const corregen_model_info *model);
void warn_about_pairs(job *work, const findings *found);

#endif
