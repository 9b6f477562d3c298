/* A Gaussian mixture with diagonal covariances, and the sample weights that it gives. */
#ifndef CG_MARGINAL_GMM_H
#define CG_MARGINAL_GMM_H

#include "cluster/seeding.h"

typedef struct cg_gmm {
    cg_device device;
    cg_settings settings;
    int64_t components;
    int64_t columns;

    float *weights;
    float *means;
    float *variances;
    double *shares; /* of the fitted rows, by their most probable component */
    corregen_gmm_report report;

    float *mean_panels;
    float *precision_panels;
    float *precisions;
    float *log_priors;         /* with each Gaussian's normalising constant */
    struct cg_gmm_part *parts; /* one for each thread */
    int32_t *nearest;          /* each row's most probable component in the latest pass */
    cg_seeding seeding;
} cg_gmm;

void cg_gmm_allocate(cg_gmm *gmm, const cg_device *device, const cg_settings *settings,
                     int64_t components, int64_t max_rows, int64_t columns, cg_arena *arena);

/* The paper's start: k-means++ means, equal weights, and the added variance alone. */
void cg_gmm_reset(cg_gmm *gmm);
void cg_gmm_seed_means(cg_gmm *gmm, const cg_points *points, cg_random random);

/* EM from the parameters as they stand: begin, run rounds while it wants them, and end.
 * `sample_weights` may be NULL. */
void cg_gmm_begin_fit(cg_gmm *gmm);
corregen_status cg_gmm_run_round(cg_gmm *gmm, const cg_points *points);
void cg_gmm_end_fit(cg_gmm *gmm, const cg_points *points, float *sample_weights);

static inline bool cg_gmm_wants_round(const cg_gmm *gmm)
{
    return !gmm->report.converged && gmm->report.rounds < gmm->settings.gmm_rounds;
}

/* Either output may be NULL. */
void cg_gmm_predict(cg_gmm *gmm, const cg_points *points, int32_t *component,
                    float *sample_weights);

float cg_mean_weight(const float *weights, int64_t count);

/* A stored sample weight after an epoch that gave it `fresh`. */
static inline float cg_moved_weight(const cg_settings *settings, float stored, float fresh)
{
    return (float)(settings->marginal_momentum * stored +
                   (1 - settings->marginal_momentum) * fresh);
}

#endif
