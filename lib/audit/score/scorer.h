/* The scorer says how well any row of side 0 fits any row of side 1. It finds several clues, and
 * a calibration weighs them into one log-likelihood ratio.
 *
 * No pair may vouch for itself. So the rows of side 0 fall into folds, and each fold is scored by
 * a model that was fitted to the others. */
#ifndef CG_AUDIT_SCORE_SCORER_H
#define CG_AUDIT_SCORE_SCORER_H

#include "audit/features.h"

#define CG_FOLDS              5
#define CG_MAX_VARIATES       64
#define CG_MAX_MIXED          48 /* components of a mixture */
#define CG_MAX_PROTOTYPES     2048
#define CG_DEGREES_OF_FREEDOM 10.0F

/* CCA gives each row its variates, a or b. */
typedef enum cg_clue {
    CG_DENSITY,    /* log p(a, b) / (p(a) p(b)), under a mixture of Student's t */
    CG_AGREEMENT,  /* the cosine of a and b, each variate scaled by its correlation */
    CG_PROTOTYPES, /* how far both sketches are near the same prototypes, or means of pairs */
    CG_SHARED,     /* the cosine of the columns, where both sides lie in one space */
    CG_HOST,       /* the host's own score */
    CG_CLUES
} cg_clue;

/* With a triangular whitener, a component's squared distance is |u(a)|^2 + |v(a) - v(b)|^2, and
 * that of a side's marginal is |u|^2. Both u and v are affine in a side's variates. */
typedef struct cg_fold_side {
    float *map;         /* variates x the input's width */
    float *origin;      /* the variates of the mean row */
    float *whiteners;   /* the weights of a cg_whitening */
    float *log_heights; /* of the components' marginals */
    float *prototypes;  /* of unit length */
} cg_fold_side;

typedef struct cg_fold_model {
    int64_t components;
    int64_t prototypes;
    float *log_heights; /* of the components */
    cg_fold_side sides[2];
} cg_fold_model;

typedef struct cg_scorer {
    int64_t variates;
    int64_t inputs[2];   /* the part that each side's CCA reads */
    float *correlations; /* of the variates, on held-out pairs */
    cg_fold_model folds[CG_FOLDS];
} cg_scorer;

/* Of a side of a fold's mixture. */
static inline cg_whitening cg_whitening_of(const cg_fold_model *model, int64_t variates, int side)
{
    return (cg_whitening){variates, (model->components + 7) / 8 * 8, side == 1,
                          model->sides[side].whiteners};
}

/* A pair's fold follows from its sketches, so that a stored scorer finds it again. */
uint8_t cg_fold_of(const cg_points sketches[2], int64_t row);

/* Of two rows' variates, which have unit variance and these correlations: as a pair of Gaussians
 * against independent ones. */
float cg_gaussian_log_ratio(const float *a, const float *b, const float *correlations,
                            int64_t count);

/* A scorer at work on two sets of rows. */
typedef struct cg_scoring {
    const cg_device *device;
    const cg_arena *memory; /* lends its allocator */
    const cg_scorer *scorer;
    const cg_features *sides;
    const double *weights; /* of the clues, then an intercept; a clue of weight 0 is not sought */
    const corregen_scorer *host;
    int32_t view; /* of side 1, for the host */
} cg_scoring;

/* Some rows of side 0, each with `width` rows of side 1, which are called columns. */
typedef struct cg_edges {
    int64_t count;
    int64_t width;
    const int32_t *rows;
    const uint8_t *folds;
    const int32_t *columns; /* count x width; -1 for no edge */
    const int32_t *blended; /* NULL, or for each row another that it is averaged with */
    bool are_local;         /* only rows that follow each other share columns */
} cg_edges;

/* edges.c. Each edge gets the weighted sum of its clues, or all CG_CLUES of them. */
corregen_status cg_score_edges(const cg_scoring *scoring, const cg_edges *edges, float *scores);
corregen_status cg_find_clues(const cg_scoring *scoring, const cg_edges *edges, float *clues);

typedef struct cg_row_list {
    int32_t *rows;
    int64_t count;
} cg_row_list;

/* For each row of lists[0], the `wanted` rows of lists[1] that fit it best. */
typedef struct cg_candidates {
    const cg_row_list *lists;
    const uint8_t *folds;    /* of lists[0] */
    int key_fold;            /* whose model proposes them */
    const float *log_priors; /* NULL, or of each of lists[1] being free */
    int64_t proposed;        /* for each row, and then scored; at least `wanted` */
    int64_t wanted;
    int64_t stride; /* of the two results, from a row to the next */
    int32_t *found; /* places in lists[1], or -1 */
    float *scores;
} cg_candidates;

/* candidates.c */
corregen_status cg_find_candidates(const cg_scoring *scoring, const cg_candidates *candidates);

/* Rows that fit each other have keys that lie close. `keys` is count x variates. */
corregen_status cg_find_keys(const cg_scoring *scoring, int fold, int side, cg_row_list list,
                             float *keys);

/* `variates` is rows x variates, from the part that the side's CCA reads. */
void cg_map_to_variates(const cg_device *device, const cg_scorer *scorer, int fold, int side,
                        const cg_points *inputs, float *variates);

void cg_scorer_fields(cg_archive *archive, cg_scorer *scorer, const cg_reading *const sides[2]);

#endif
