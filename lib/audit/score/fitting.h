/* Fitting a scorer to weighted pairs. */
#ifndef CG_AUDIT_SCORE_FITTING_H
#define CG_AUDIT_SCORE_FITTING_H

#include "audit/score/scorer.h"
#include "cluster/local_means.h"
#include "core/random.h"

/* Pairs in tables, fold after fold, and in random order within each. */
typedef struct cg_training {
    int64_t count;
    int64_t starts[CG_FOLDS + 1];
    cg_features sides[2];
    int32_t *rows; /* 0 to count - 1 */
    uint8_t *folds;
    int32_t *next; /* a pair's first stranger, in a ring through those of its fold and its batch */
    float *weights;
    bool *mended; /* chosen by their own score, so not a fair test of it */
} cg_training;

/* Of the part of a view that CCA reads. It does not depend on the pairing. */
typedef struct cg_marginal {
    int64_t part;
    int64_t size;
    float *mean;
    float *covariance;
} cg_marginal;

/* cca.c */
corregen_status cg_measure_marginal(const cg_features *rows, int64_t part, cg_arena *arena,
                                    cg_marginal *marginal);

corregen_status cg_measure_points(const cg_device *device, const cg_points *points, cg_arena *arena,
                                  cg_marginal *marginal);

/* `cross` is the covariance of side 0 with side 1, as measured on so many pairs. Each of `maps` is
 * variates x its side's size, and gives variates of unit variance by falling correlation. */
typedef struct cg_cca_task {
    const cg_marginal *marginals[2];
    double pairs;
    int64_t variates;
    int64_t count; /* of the problems, whose arrays follow each other */
    const float *cross;
    float *maps[2];
} cg_cca_task;

corregen_status cg_solve_cca(const cg_device *device, const cg_cca_task *task,
                             const cg_arena *memory);

/* Of a variate of the first problem, once that is solved. */
float cg_correlation_of(const cg_cca_task *task, int64_t variate);

/* mixture.c: `variates` has a row for each pair, with both sides' next to each other. */
corregen_status cg_fit_mixture(cg_fold_model *model, const cg_device *device,
                               const cg_points *variates, const float *weights,
                               const float *correlations, cg_arena *arena);

/* fitting.c */
corregen_status cg_fit_scorer(cg_scorer *scorer, const cg_device *device,
                              const cg_marginal *const marginals[2], const cg_training *training,
                              int64_t most_prototypes, cg_arena *arena);

#endif
