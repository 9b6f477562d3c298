/* The audit of a whole data set: verdicts are entered block by block, and the host's results are
 * written once all are in. It keeps 16 bytes for each pair. */
#ifndef CG_AUDIT_LEDGER_H
#define CG_AUDIT_LEDGER_H

#include "audit/judge.h"

typedef struct cg_ledger {
    cg_judge judge;
    const corregen_data *data;
    const corregen_results *results;
    cg_rank_counts counts[CORREGEN_MAX_VIEWS];
    cg_verdict *verdicts[CORREGEN_MAX_VIEWS]; /* of each link; NULL if no result needs them */
} cg_ledger;

bool cg_wants_audit(const corregen_results *results);

/* After cg_judge_open on its judge. */
corregen_status cg_ledger_open(cg_ledger *ledger, const corregen_results *results, cg_arena *arena);

/* Judges a block of consecutive rows. `trust` is NULL, or gets rows x views by the reference's
 * calibration, which does not depend on the other rows. */
corregen_status cg_ledger_enter(cg_ledger *ledger, const int64_t *rows, int64_t count,
                                float *trust);

corregen_status cg_ledger_close(const cg_ledger *ledger, const cg_arena *memory);

#endif
