/* The settings as plain values. settings_table.c describes each one. */
#ifndef CG_CORE_SETTINGS_H
#define CG_CORE_SETTINGS_H

#include "core/arena.h"

#define CG_MAX_LIST          16
#define CG_MAX_SETTINGS      128
#define CG_MAX_LEARNING_RATE 1e3

typedef struct cg_list {
    int64_t count;
    double items[CG_MAX_LIST];
} cg_list;

/* A choice is stored as its place in the table's list of names. */
enum {
    CG_KERNELS_AUTO,
    CG_KERNELS_PORTABLE,
    CG_KERNELS_AVX2,
    CG_KERNELS_AVX512
};
enum {
    CG_BLAS_SINGLE,
    CG_BLAS_HOST
};
enum {
    CG_PREPROCESS_STANDARDIZE,
    CG_PREPROCESS_NONE,
    CG_PREPROCESS_CENTER,
    CG_PREPROCESS_ROOT,
    CG_PREPROCESS_TFIDF,
    CG_PREPROCESS_COUNTS
};
enum {
    CG_EMPTY_ROWS_PRESENT,
    CG_EMPTY_ROWS_ABSENT
};
enum {
    CG_PLACEHOLDERS_PRESENT,
    CG_PLACEHOLDERS_ABSENT
};
enum {
    CG_POSTERIOR_TRANSPORT,
    CG_POSTERIOR_IDENTITY,
    CG_POSTERIOR_DIVIDE
};
enum {
    CG_PAIR_TRUST_FULL,
    CG_PAIR_TRUST_AUDIT
};
enum {
    CG_SOFTMAX_MATRIX,
    CG_SOFTMAX_ROW
};
enum {
    CG_MARGINALS_GMM,
    CG_MARGINALS_UNIFORM
};
enum {
    CG_AUDIT_ON,
    CG_AUDIT_OFF
};
enum {
    CG_SHARED_SPACE_AUTO,
    CG_SHARED_SPACE_ON,
    CG_SHARED_SPACE_OFF
};
enum {
    CG_SEARCH_BOUNDED,
    CG_SEARCH_EXACT
};
enum {
    CG_CLUSTERING_PAPER,
    CG_CLUSTERING_GRAPH
};

/* The rows that a survey took for placeholders, each known by the hash of its values. */
typedef struct cg_placeholders {
    int64_t count;
    int64_t views[CG_MAX_LIST];
    uint64_t hashes[CG_MAX_LIST];
} cg_placeholders;

typedef struct cg_settings {
    int64_t clusters;
    int64_t seed;
    int64_t threads;
    int64_t kernels;
    int64_t blas_threads;

    cg_list preprocess;
    cg_list components;
    cg_list missing_value; /* NaN for none */
    cg_list empty_rows;
    int64_t placeholders;

    cg_list hidden;
    int64_t embedding;
    double dropout;
    double input_noise;

    int64_t epochs;
    int64_t batch_size;
    int64_t epoch_rows;
    double learning_rate;
    int64_t ramp_epochs;
    int64_t warmup_epochs;

    double temperature;
    double momentum;
    double beta;
    double pair_share;
    int64_t pair_trust;
    int64_t partner_views;
    int64_t posterior;
    int64_t softmax;

    int64_t audit;
    int64_t shared_space;
    int64_t search;

    double sinkhorn_reg;
    int64_t sinkhorn_rounds;
    double sinkhorn_tolerance;
    double rho;

    int64_t marginals;
    int64_t guide_epoch;
    double marginal_momentum;
    double gmm_epsilon;
    double gmm_m;
    int64_t gmm_rounds;
    double gmm_tolerance;
    double gmm_added_variance;

    int64_t clustering;
    cg_list view_weights;
    double input_share;
    int64_t neighbors;
    int64_t smoothing_rounds;
    int64_t kmeans_starts;
    int64_t kmeans_rounds;
    int64_t reference_rows;

    /* These have no key. */
    cg_placeholders found_placeholders;
    corregen_watcher watcher; /* never stored, nor is the scorer */
    corregen_scorer scorer;
} cg_settings;

/* A trainer or a model holds one of these by value, with an empty arena. */
struct corregen_settings {
    cg_arena arena;
    cg_settings values;
    bool set_by_host[CG_MAX_SETTINGS]; /* in the table's order */
    bool chosen;                       /* by a preset or by auto */
};

/* A copy that owns no memory; NULL gives the defaults. */
corregen_settings cg_settings_snapshot(const corregen_settings *settings);
cg_settings cg_settings_values(const corregen_settings *settings);

bool cg_settings_is_set_by_host(const corregen_settings *settings, const char *key);

/* Takes over every value of `chosen` whose key the host has not set. */
void cg_settings_adopt(corregen_settings *settings, const cg_settings *chosen);

/* Takes over the keys that say how to compute, not what: files store none of them. */
void cg_settings_adopt_runtime(cg_settings *values, const corregen_settings *runtime);

/* For a model or an audit, which outlives the host's callbacks. */
static inline void cg_settings_drop_callbacks(cg_settings *values)
{
    values->watcher = (corregen_watcher){0};
    values->scorer = (corregen_scorer){0};
}

/* A list has an item for each view, or one for all. */
corregen_status cg_settings_check_views(const cg_settings *values, int views);

static inline double cg_for_view(const cg_list *list, int view)
{
    return list->items[list->count == 1 ? 0 : view];
}

#endif
