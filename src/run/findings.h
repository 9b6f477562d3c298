/* What the library found out about each pair and, where it clustered, each sample and cluster. */
#ifndef RUN_FINDINGS_H
#define RUN_FINDINGS_H

#include "input/dataset.h"
#include "support/library.h"

/* The summary's `suspect_pairs` counts the match probabilities below this. */
#define SUSPECT_BELOW 0.5F

enum {
    FINDING_KINDS = CORREGEN_PAIR_ABSENT + 1
};

/* Owns its buffers. Starts from zeros. */
typedef struct findings {
    int64_t rows;
    int32_t views;
    corregen_results results; /* `cluster` and `confidence` are NULL after an audit alone */
    GArray *slips;            /* of corregen_slip */
    corregen_markers markers; /* `count` is 0 unless they were searched for */
    double like_agreement;    /* with --like, the share of rows that have the earlier number */
} findings;

/* The buffers for the results about pairs, and then those about batches, clusters and labels. */
void findings_init(findings *found, int64_t rows, int32_t views);
void findings_add_batches(findings *found, int32_t batches);
void findings_add_clusters(findings *found);
void findings_add_labels(findings *found);
void findings_clear(findings *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(findings, findings_clear)

/* As in corregen_results: NaN or -1 where a field is undefined. */
typedef struct pair_audit {
    float match_probability;
    int64_t best_partner;
    float unalignable;
    int64_t partner;
    float partner_probability;
    corregen_finding finding;
    int32_t at_fault;
    corregen_cause cause;
    int64_t related;
    int64_t change_group;
    int64_t runner_up;
    float runner_up_probability;
} pair_audit;

/* Of view 0 and a later view. */
pair_audit findings_pair(const findings *found, int64_t row, int32_t view);

static inline bool is_accused(int32_t finding)
{
    return finding == CORREGEN_PAIR_MOVED || finding == CORREGEN_PAIR_DUPLICATE ||
           finding == CORREGEN_PAIR_WRONG;
}

typedef struct pair_rival {
    int64_t row;       /* or -1 */
    float probability; /* NaN if it is not known */
} pair_rival;

/* The likeliest partner besides the proposed one and the given one. */
pair_rival findings_rival(const findings *found, int64_t row, int32_t view);

typedef struct pair_counts {
    int64_t audited;
    int64_t suspect;
    int64_t of_finding[FINDING_KINDS];
} pair_counts;

/* All 0 for view 0. */
pair_counts findings_count_pairs(const findings *found, int32_t view);

typedef struct cluster_marker {
    int64_t feature; /* -1 where the cluster has no further marker */
    double effect;
    double mean_inside;
    double mean_outside;
} cluster_marker;

/* Once the clusters have their final numbers. `settings` are the fit's concrete ones. */
bool findings_find_markers(findings *found, const corregen_data *data, int32_t clusters,
                           const corregen_settings *settings, GError **error);

/* `rank` runs from 0, the strongest, to markers.count - 1. */
cluster_marker findings_marker(const findings *found, int32_t cluster, int32_t view, int64_t rank);

int64_t findings_unclustered(const findings *found);

/* The rows in each cluster or class, where -1 is none. Free with g_free. */
int64_t *count_groups(const int32_t *group_of_row, int64_t rows, int32_t groups);

/* Scores the rows that have both a label and a cluster, and counts them in `*scored`. */
bool findings_score(const findings *found, const int32_t *labels, corregen_scores *scores,
                    int64_t *scored, GError **error);

#endif
