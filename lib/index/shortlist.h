/* The best few of many scores. */
#ifndef CG_INDEX_SHORTLIST_H
#define CG_INDEX_SHORTLIST_H

#include "kernels/kernels.h"

/* The largest scores so far with their places: largest first, and the earlier of equals first. */
typedef struct cg_shortlist {
    float *scores;   /* -infinity where nothing is listed yet */
    int32_t *places; /* -1 there */
    int64_t length;
} cg_shortlist;

void cg_shortlist_clear(const cg_shortlist *list);

/* Offers the scores of `count` places from `first_place` on, to a list that is not of length 0. */
void cg_shortlist_offer(const cg_kernels *kernels, const cg_shortlist *list, const float *scores,
                        int64_t count, int64_t first_place);

#endif
