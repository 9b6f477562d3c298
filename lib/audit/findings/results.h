/* Writing into the host's results. */
#ifndef CG_AUDIT_FINDINGS_RESULTS_H
#define CG_AUDIT_FINDINGS_RESULTS_H

#include "audit/findings/verdicts.h"

#define CG_PUT(array, at, value)                                                                   \
    do {                                                                                           \
        if (array)                                                                                 \
            (array)[at] = (value);                                                                 \
    } while (0)

#define CG_NOBODY ((cg_belief){-1, NAN})

/* What is said of one row and one view. */
typedef struct cg_entry {
    float given;
    cg_belief best;
    cg_belief runner_up;
    cg_belief partner;
    int32_t finding;
    int32_t cause;
    int32_t related;
    int32_t group;
} cg_entry;

void cg_write_entry(const corregen_results *results, const corregen_data *data, int64_t row,
                    int view, cg_entry entry);

/* rates.c: of a link, and one that holds for every batch. */
corregen_status cg_write_rates(const corregen_results *results, const cg_match *match,
                               const cg_verdict *verdicts, cg_arena *scratch);
void cg_write_one_rate(const corregen_results *results, const corregen_data *data, int view,
                       cg_rate rate, bool reliable);

#endif
