/* From probabilities to the words of the results. */
#ifndef CG_AUDIT_FINDINGS_H
#define CG_AUDIT_FINDINGS_H

#include "audit/repair.h"

/* Of a row that has the pair. */
corregen_finding cg_finding_of(const cg_repair *repair, int64_t row);

/* `probabilities` has an entry for each link, and NaN where the row has no verdict. Returns the
 * view that alone disagrees with the others, or -1. */
int32_t cg_view_at_fault(const float *probabilities, int views);

#endif
