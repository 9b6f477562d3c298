/* The links of a model of format version 1. Its clusters rest on its own trust, which must not
 * change: a map for each of five folds, the fold of the nearest reference row, a rank among stored
 * rows of side 1, and a table of probabilities. Its reported figures are today's, from that rank.
 */
#ifndef CG_AUDIT_VERSION_1_H
#define CG_AUDIT_VERSION_1_H

#include "audit/audit.h"

/* Fewer new rows are judged at the training rows' rate, so that their verdicts stay. */
#define CG_FOLDED_LEAST_ROWS 200

void cg_folded_link_fields(cg_archive *archive, cg_audit *audit, int link);

/* Of one pair, from each side's kernel values and side 0's nearest reference row. */
uint16_t cg_folded_rank(const cg_device *device, const cg_link *link, const float *const values[2],
                        int32_t nearest);

#endif
