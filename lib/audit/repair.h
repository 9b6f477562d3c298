/* What is known of the pairs of one link in a data set, and the steps that add to it. */
#ifndef CG_AUDIT_REPAIR_H
#define CG_AUDIT_REPAIR_H

#include "audit/judge.h"

/* Of view 0's row and the other view's row with the same number. */
typedef struct cg_mend {
    int32_t candidate; /* the likeliest partner of view 0's row but its own, or -1 */
    float probability; /* of the candidate */
    float kept;        /* of the given partner, beside the candidates */
    float claimed;     /* that the other view's row belongs with another of view 0 */
    bool moved;        /* the candidate is safe to name */
    bool taken;        /* the other view's row is named for another of view 0 */
    bool duplicate;
} cg_mend;

typedef struct cg_repair {
    const cg_audit *audit;
    int link;
    const cg_matcher *matcher;
    const cg_row_reader *reader;
    const cg_calibration *calibration;
    cg_verdict *verdicts; /* of each row */
    cg_mend *mends;
} cg_repair;

static inline bool cg_has_pair(const cg_repair *repair, int64_t row)
{
    return cg_has_views(repair->reader->data->presence[row], cg_linked_views(repair->link));
}

static inline bool cg_is_judged(const cg_repair *repair, int64_t row)
{
    return cg_has_pair(repair, row) && repair->verdicts[row].familiar;
}

/* Fills the profiles' places from 0 on. */
corregen_status cg_repair_read(const cg_repair *repair, const cg_profiles *profiles,
                               const int64_t *rows, int64_t count);

/* Whether any row of view 0 could get another partner. */
bool cg_may_repair(const cg_repair *repair);

/* repair.c: fills the mends but for `duplicate`, and revises the verdicts' probabilities. */
corregen_status cg_find_partners(const cg_repair *repair, const cg_arena *memory);

/* duplicates.c, after the partners. */
corregen_status cg_find_duplicates(const cg_repair *repair, const cg_arena *memory);

/* unalignable.c: `unalignable` is rows x views. */
corregen_status cg_find_unalignable(const cg_repair *repair, const cg_arena *memory,
                                    float *unalignable);

#endif
