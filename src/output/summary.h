/* summary.json, and its few lines on standard output. */
#ifndef OUTPUT_SUMMARY_H
#define OUTPUT_SUMMARY_H

#include "output/json.h"
#include "run/findings.h"
#include "run/job.h"

#define SUMMARY_FILE "summary.json"

/* The keys that say what was run on what, which evaluation.json shares. */
json_t *job_json(const job *work);

/* Prints the warnings that the results call for, so that they are in the summary too. */
json_t *summarize(job *work, const findings *found, const corregen_model_info *model,
                  GError **error);

/* Adds the keys that are known last: the seconds and the warnings. */
void summary_close(json_t *summary, const job *work);

void summary_print(const json_t *summary, const char *folder);

#endif
