/* The links of a model of format version 1. Its clusters rest on its own trust, which must not
 * change: a map for each of five folds, the fold of the nearest reference row, a rank among stored
 * rows of side 1, and a table of probabilities. Its reported figures are today's, from that rank.
 */
#ifndef CG_AUDIT_VERSION_1_H
#define CG_AUDIT_VERSION_1_H

#include "audit/audit.h"

/* A few new rows get the table's probabilities, as they always did, unless they are repaired. */
static inline bool cg_keeps_stored_probabilities(const cg_audit *audit, int64_t rows)
{
    const int64_t least_to_calibrate = 200;
    return audit->folded && rows < least_to_calibrate;
}

void cg_folded_link_fields(cg_archive *archive, cg_audit *audit, int link);

/* Of one pair, from each side's kernel values and side 0's nearest reference row. */
uint16_t cg_folded_rank(const cg_device *device, const cg_link *link, const float *const values[2],
                        int32_t nearest);

#endif
