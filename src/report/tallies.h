/* The part of a summary that follows from the findings alone. */
#ifndef REPORT_TALLIES_H
#define REPORT_TALLIES_H

#include "files/json.h"
#include "run/findings.h"

/* `model` is NULL after an audit alone. */
void tally_findings(json_t *summary, const findings *found, const classes *batches,
                    const corregen_model_info *model);
void tally_match(json_t *summary, const findings *found, int64_t second_rows);

#endif
