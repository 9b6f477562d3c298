/* What is done about each pair of a link: which partners are named, and which pairs are accused. */
#ifndef CG_AUDIT_FINDINGS_VERDICTS_H
#define CG_AUDIT_FINDINGS_VERDICTS_H

#include "audit/audit.h"

#define CG_WIDEST_RELIABLE_INTERVAL 0.22

typedef struct cg_verdict {
    int32_t taker;   /* the row of side 0 that is given this row's column, or -1 */
    int32_t group;   /* of the changes that hold only together, or -1 */
    uint8_t finding; /* a corregen_finding; a moved row gets its likeliest other column */
    uint8_t cause;
} cg_verdict;

static inline bool cg_is_accused(const cg_verdict *verdict)
{
    return verdict->finding == CORREGEN_PAIR_MOVED || verdict->finding == CORREGEN_PAIR_DUPLICATE ||
           verdict->finding == CORREGEN_PAIR_WRONG;
}

/* One for each row. Groups are numbered from `*groups` on, which is raised past them. */
corregen_status cg_reach_verdicts(const cg_match *match, const cg_arena *memory,
                                  cg_verdict *verdicts, int32_t *groups);

/* faults.c: `probabilities` has an entry for each link, and NaN where the row has no verdict.
 * Returns the view that alone disagrees with the others, or -1. */
int32_t cg_view_at_fault(const float *probabilities, int views);

/* unalignable.c: `unalignable` is rows x views. */
void cg_write_unalignable(const cg_match *match, float *unalignable);

/* Whether two slipped rows, with none between them, are of one run. A run goes on over rows that
 * are wrong for another reason. */
bool cg_slip_goes_on(const cg_match *match, int64_t earlier, int64_t row);

#endif
