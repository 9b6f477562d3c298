/* The library's warnings about a run's results. */
#ifndef RUN_CAVEATS_H
#define RUN_CAVEATS_H

#include "run/job.h"

/* Counts the input's gaps by the concrete `settings`. `model` and `results` may be NULL. */
bool warn_of_caveats(job *work, const corregen_settings *settings, const corregen_model *model,
                     const corregen_results *results, GError **error);

bool warn_of_match(job *work, const corregen_settings *settings, const corregen_results *results,
                   GError **error);

#endif
