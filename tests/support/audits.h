/* Audits with every result about pairs, and samples to try them on. */
#ifndef TESTS_SUPPORT_AUDITS_H
#define TESTS_SUPPORT_AUDITS_H

#include "samples.h"

#include <stdbool.h>

typedef struct slip_list {
    int count;
    corregen_slip slips[16];
} slip_list;

/* Its `user` is a slip_list. */
corregen_results pair_results(const samples *set);

/* `results` may be NULL. */
corregen_audit *fitted_audit(const samples *set, const corregen_results *results);
corregen_results audited(const samples *set);
corregen_results audited_with(const samples *set, const corregen_settings *settings);
corregen_results judged(const corregen_audit *audit, const samples *set);

/* Each view is a linear image of a sample's `traits` numbers, plus noise. Sets of one shape share
 * their images' maps. */
typedef struct cohort {
    int32_t views;
    int64_t rows;
    int64_t columns;
    int64_t traits;
    float noise;
} cohort;

samples *cohort_samples(cohort shape, uint64_t seed);

void copy_row(samples *to, int32_t view, int64_t row, const samples *from, int64_t from_row);

/* Row cycle[k] of the view gets what row cycle[k + 1] had, and the last what the first had. */
void rotate_rows(samples *set, int32_t view, const int64_t *cycle, int count);

/* Row i of the view gets what row origin[i] had. */
void reorder_rows(samples *set, int32_t view, const int64_t *origin);

/* Counts of rows of view 1, whose row i belongs to sample origin[i]. */
typedef struct repair_tally {
    double moved;
    double changes;
    double right;   /* of the changes */
    double claimed; /* the sum of their probabilities */
    double harmed;  /* right pairs that were parted */
} repair_tally;

repair_tally tally_repair(const corregen_results *results, const samples *set,
                          const int64_t *origin);
bool is_safe(repair_tally tally);

/* Expects a safe repair, and returns the share of the moved rows that got their partner back. */
double safely_mended(const corregen_results *results, const samples *set, const int64_t *origin);

/* In view 1. */
int64_t count_findings(const corregen_results *results, const samples *set,
                       corregen_finding finding);

#endif
