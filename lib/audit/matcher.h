/* The matcher tells a row's own partner from rows that are merely like it. Linear CCA on the
 * trusted pairs gives each row its variates, a or b, and a mixture of Student's t with full
 * covariances gives their joint density. The evidence that two rows belong together is
 *
 *     slope * log(p(a, b) / (p(a) p(b))) + offset,
 *
 * with the slope and the offset fitted on held-out pairs, so that it is a log-likelihood ratio. */
#ifndef CG_AUDIT_MATCHER_H
#define CG_AUDIT_MATCHER_H

#include "cluster/seeding.h"
#include "data/transform.h"

#define CG_MATCHER_VARIATES   64
#define CG_MATCHER_COMPONENTS 16
#define CG_DEGREES_OF_FREEDOM 10.0F

/* With a triangular whitener, a component's squared distance is |u(a)|^2 + |v(a) - v(b)|^2, and
 * that of a side's marginal is |u|^2. Both u and v are affine in a side's variates. */
typedef struct cg_matcher_side {
    cg_transform input; /* of the view's columns; without inputs, the side reads the sketch */
    int64_t columns;
    float *map;         /* variates x columns */
    float *origin;      /* the variates of the mean row */
    float *whiteners;   /* for each component u, then v: 2 variates x variates */
    float *shifts;      /* components x 2 variates */
    float *log_heights; /* of the components' marginals */
} cg_matcher_side;

typedef struct cg_matcher {
    int64_t variates; /* 0 if there were too few pairs to fit */
    int64_t components;
    bool unit_sketches;
    cg_matcher_side sides[2];
    float *emphasis;    /* of each variate, in the search for candidates */
    float *log_heights; /* of the components */
    double slope;
    double offset;
} cg_matcher;

/* matcher_fit.c. The pairs are in random order. It leaves the sides' inputs as they are. */
corregen_status cg_matcher_fit(cg_matcher *matcher, const cg_device *device,
                               const cg_points features[2], cg_random random, cg_arena *arena);

/* mixture.c: fits the components to the pairs' variates, given their held-out correlations. */
corregen_status cg_mixture_fit(cg_matcher *matcher, const cg_device *device,
                               const cg_points variates[2], const float *correlations,
                               const cg_arena *memory);

/* Rows of one side, made ready for comparing. */
typedef struct cg_profiles {
    const cg_matcher *matcher;
    int side;
    int64_t key_columns;
    float *keys; /* a large dot product of two sides' keys makes a candidate */
    float *details;
    float *features; /* the rest is room for a block */
    float *variates;
    float *whitened;
} cg_profiles;

corregen_status cg_profiles_open(cg_profiles *profiles, const cg_matcher *matcher, int side,
                                 int64_t capacity, cg_arena *arena);

/* Fills the places from `first` on. `sketch` is that of the side's view. */
void cg_profiles_describe(const cg_profiles *profiles, const cg_device *device,
                          const cg_transform *sketch, const cg_rows *rows,
                          const cg_row_scratch *scratch, int64_t first);

/* Fills the places from 0 on, from variates. */
void cg_profiles_set(const cg_profiles *profiles, const cg_device *device, const float *variates,
                     int64_t count);

/* Of place `a` of side 0 and place `b` of side 1. */
float cg_matcher_evidence(const cg_kernels *kernels, const cg_profiles sides[2], int64_t a,
                          int64_t b);

void cg_matcher_fields(cg_archive *archive, cg_matcher *matcher,
                       const cg_transform *const sketches[2]);

#endif
