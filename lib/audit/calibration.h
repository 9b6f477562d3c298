/* From the ranks of many pairs to their mismatch rate, and to each pair's chance of being right. */
#ifndef CG_AUDIT_CALIBRATION_H
#define CG_AUDIT_CALIBRATION_H

#include "storage/archive.h"

#define CG_RANK_BINS 20

/* A pair's rank is the number of negatives, or random pairings, that score higher. */
typedef struct cg_rank_counts {
    int64_t negatives;
    double bins[CG_RANK_BINS];
} cg_rank_counts;

void cg_count_rank(cg_rank_counts *counts, int64_t rank, double pairs);

typedef struct cg_calibration {
    int64_t negatives;
    double separation; /* the mean of a right pair's normal score */
    double spread;     /* its deviation */
    double rate;
    double prior_rate;  /* the rate, but never 0 or 1: what the next pair is expected to do */
    double blind_share; /* of the pairs: right, but where the score fails; it is set by the link */
    double interval[2];
    bool reliable;
    bool undecided; /* the ranks fit clean data, and also a high rate */
} cg_calibration;

/* `earlier` is NULL, or the calibration of the pairs that the scores were fitted on. */
cg_calibration cg_calibrate(const cg_rank_counts *counts, const cg_calibration *earlier);

/* The logarithm of how much likelier the rank is for a right pair than for a wrong one. */
double cg_rank_evidence(const cg_calibration *calibration, int64_t rank);

float cg_match_probability(const cg_calibration *calibration, int64_t rank);

/* How far a doubted pair should count in clustering all the same, from 0 to 1. Of a calibration
 * that was just fitted. */
double cg_benefit_of_doubt(const cg_calibration *calibration);

void cg_calibration_fields(cg_archive *archive, cg_calibration *calibration, int64_t negatives);

#endif
