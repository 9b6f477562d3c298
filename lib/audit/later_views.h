/* How two views other than view 0 go together, for corregen_audit_score. They have no link of their
 * own, so they get one Gaussian: CCA of their sketches. */
#ifndef CG_AUDIT_LATER_VIEWS_H
#define CG_AUDIT_LATER_VIEWS_H

#include "audit/audit.h"

typedef struct cg_gaussian_link {
    int64_t variates; /* 0 if there were too few pairs */
    float *correlations;
    float *maps[2];
    float *origins[2];
} cg_gaussian_link;

/* Entry [v][w] is of views v and w, for 0 < v < w. */
typedef struct cg_later_views {
    cg_gaussian_link links[CORREGEN_MAX_VIEWS][CORREGEN_MAX_VIEWS];
} cg_later_views;

/* `views` are tables of the same rows, and `trust` is rows x views. */
corregen_status cg_fit_later_views(cg_later_views *later, const cg_features *views, int view_count,
                                   const float *trust, cg_arena *arena);

/* `scores` is the rows of sides[0] x those of sides[1]. */
corregen_status cg_score_later_views(const cg_gaussian_link *link, const cg_features sides[2],
                                     const cg_arena *memory, float *scores);

void cg_later_views_fields(cg_archive *archive, cg_later_views *later, const cg_audit *audit);

#endif
