/* The shift that lays one batch's rows onto anchors.
 *
 * Each row goes to its nearest anchor, and the rows of an anchor have a mean offset from it. The
 * shift is the offset on which the anchors agree: their location under a heavy-tailed error. So a
 * class that the anchors lack, or that is more common in this batch, does not drag the others
 * along, as it would drag the batch's mean. */
#ifndef CG_SURVEY_REGISTRATION_H
#define CG_SURVEY_REGISTRATION_H

#include "index/index.h"

typedef struct cg_registrar {
    const cg_device *device;
    cg_index anchors;
    cg_searcher searcher;
    /* Of the latest batch. */
    int32_t *nearest;
    float *offsets; /* the mean, for each anchor */
    float *sizes;
    float *shifted;
    float *room; /* for two rows */
} cg_registrar;

typedef struct cg_registration {
    double misfit;         /* the mean log of a row's squared distance from its anchor */
    double noise;          /* a row's variance around its anchor's rows, in one column */
    double variance;       /* around the batch's mean, in all columns */
    bool shares_structure; /* many anchors describe the batch, and better than they could noise */
} cg_registration;

/* There must be an anchor. */
corregen_status cg_registrar_open(cg_registrar *registrar, const cg_device *device,
                                  cg_points anchors, int64_t most_rows, cg_arena *arena);

/* Writes `shift`. */
cg_registration cg_register(const cg_registrar *registrar, const cg_points *rows, float *shift);

/* Improves `shift`. */
cg_registration cg_refine_shift(const cg_registrar *registrar, const cg_points *rows, float *shift);

/* Takes out the share of a shift that is chance (James and Stein). */
void cg_shrink_shift(const cg_kernels *kernels, const cg_registration *found, const cg_points *rows,
                     float *shift);

#endif
