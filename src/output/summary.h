/* What summary.json says. */
#ifndef OUTPUT_SUMMARY_H
#define OUTPUT_SUMMARY_H

#include "files/json.h"
#include "run/findings.h"
#include "run/job.h"

/* The keys that say what was run on what, which evaluation.json shares. */
json_t *job_json(const job *work);

json_t *summarize_audit(const job *work, const findings *found, const corregen_settings *settings);
json_t *summarize_match(const job *work, const findings *found, const corregen_settings *settings);
json_t *summarize_clusters(job *work, const findings *found, const corregen_model_info *model,
                           GError **error);

/* Adds the keys that are known last: the seconds and the warnings. */
void summary_close(json_t *summary, const job *work);

#endif
