/* What the library found out about each sample and each pair. */
#ifndef RUN_FINDINGS_H
#define RUN_FINDINGS_H

#include "input/dataset.h"
#include "run/library.h"

/* A pair whose match probability is below this looks wrong. */
#define SUSPECT_BELOW 0.5F

typedef struct findings {
    int64_t rows;
    int32_t views;
    corregen_results results; /* owns its buffers; the embedding has none */
} findings;

void findings_init(findings *found, const dataset *input);
void findings_clear(findings *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(findings, findings_clear)

typedef struct pair_audit {
    float match_probability; /* NaN, or -1 for the partner, where an absent row leaves it open */
    int64_t best_partner;
    float unalignable;
} pair_audit;

pair_audit findings_pair(const findings *found, int64_t row, int32_t view);

typedef struct pair_counts {
    int64_t audited;
    int64_t suspect;
} pair_counts;

pair_counts findings_count_pairs(const findings *found, int32_t view);

int64_t findings_unclustered(const findings *found);

/* The rows in each cluster or class, where -1 is none. Free with g_free. */
int64_t *count_groups(const int32_t *group_of_row, int64_t rows, int32_t groups);

/* Scores the rows that have both a label and a cluster, and counts them in `*scored`. */
bool findings_score(const findings *found, const int32_t *labels, corregen_scores *scores,
                    int64_t *scored, GError **error);

#endif
