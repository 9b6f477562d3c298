/* What a summary records of its input, so that repair can read the same files in the same way, and
 * tell that they are the same. */
#ifndef RUN_PROVENANCE_H
#define RUN_PROVENANCE_H

#include "files/json.h"
#include "run/job.h"

void provenance_record(json_t *summary, const job *work);

/* Sets those of the options that are not given. */
void provenance_recall_options(const json_t *summary, input_options *options);

/* `second_pile` may be NULL. */
bool provenance_check(const json_t *summary, dataset *input, dataset *second_pile, GError **error);

#endif
