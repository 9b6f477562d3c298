/* One problem of a step: a view's queries against a view's keys. posterior.c is its E-step and
 * loss.c its M-step. */
#ifndef CG_TRAINER_OBJECTIVE_H
#define CG_TRAINER_OBJECTIVE_H

#include "transport/sinkhorn.h"

typedef struct cg_problem {
    corregen_posterior shown; /* the part that a host may see */
    int32_t *pairs;           /* each query's given key, or -1 */
    float *trust;             /* from 0 to 1: how far each query's given pair counts */
    float *similarity;        /* rows x columns; the M-step overwrites it */
} cg_problem;

/* What solving problems needs, one at a time. */
typedef struct cg_objective {
    cg_device device;
    const cg_settings *settings;
    cg_sinkhorn sinkhorn;
    double *row_factors;       /* turn the plan's rows into Q's */
    float *walks[3];           /* for DIVIDE */
    struct cg_row_terms *rows; /* for the loss */
} cg_objective;

/* A row's part in the loss. */
typedef struct cg_row_terms {
    double top;      /* no similarity of the row is larger */
    double powers;   /* the sum of exp((s - top) / temperature) */
    double mass;     /* the sum of Q */
    double weighted; /* the sum of Q s */
    double gain;     /* turns its powers into the softmax's part of the gradient */
} cg_row_terms;

void cg_objective_allocate(cg_objective *objective, const cg_device *device,
                           const cg_settings *settings, int64_t max_batch, cg_arena *arena);

/* Scales weights to sum 1; all zero counts as uniform. */
void cg_normalize_mass(float *weights, int64_t count);

/* Refuses a weight that is negative or not finite. */
corregen_status cg_check_weights(const float *weights, int64_t count, const char *name);

void cg_compare(const cg_objective *objective, cg_problem *problem);

/* Both fill Q: with the given pairs as far as they are trusted, and as the setting `posterior`
 * says. */
void cg_given_posterior(const cg_problem *problem);
void cg_infer_posterior(cg_objective *objective, const cg_problem *problem);

/* Returns `weight` times the loss. If `gradient` is not NULL, adds that product's gradient at the
 * unit queries to it. */
double cg_loss(const cg_objective *objective, cg_problem *problem, double weight, float *gradient);

#endif
