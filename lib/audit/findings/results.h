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

cg_belief cg_partner_of(const cg_match *match, const cg_verdict *verdict, int32_t row);

/* For view 0, and for a view without a link, whose pairs stand. */
cg_belief cg_unjudged_partner(const cg_audit *audit, const corregen_data *data, int view,
                              int32_t row);

static inline bool cg_wants_group_partners(const corregen_results *r)
{
    return r->group_partner_rank || r->group_partner || r->group_partner_probability;
}

/* rates.c: of a link, and one that holds for every batch. */
corregen_status cg_write_rates(const corregen_results *results, const cg_match *match,
                               const cg_verdict *verdicts, cg_arena *scratch);
void cg_write_one_rate(const corregen_results *results, const corregen_data *data, int view,
                       cg_rate rate, bool reliable);

#endif
