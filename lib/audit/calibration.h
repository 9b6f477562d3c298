/* From the ranks of many pairs to their mismatch rate and each rank's probability of being right.
 */
#ifndef CG_AUDIT_CALIBRATION_H
#define CG_AUDIT_CALIBRATION_H

#include "audit/pair_model.h"

typedef struct cg_rank_counts {
    int64_t rivals; /* ranks run from 0 to this */
    int64_t total;
    int64_t counts[CG_MAX_RIVALS + 1];
} cg_rank_counts;

static inline void cg_count_rank(cg_rank_counts *ranks, uint16_t rank)
{
    ranks->counts[rank]++;
    ranks->total++;
}

/* 0 without any pair. */
double cg_mismatch_rate(const cg_rank_counts *ranks);
bool cg_rate_is_reliable(const cg_rank_counts *ranks);

/* From 0 to 1: how far clustering should keep the given pairs, whatever their probabilities. Where
 * view 0 says little about a view, a bad rank is weak evidence, and what view 0 would put in the
 * pair's place is a poor guess. */
double cg_benefit_of_doubt(const cg_rank_counts *ranks);

/* `probabilities` gets an entry for each rank. */
void cg_calibrate(const cg_rank_counts *ranks, float *probabilities);

#endif
