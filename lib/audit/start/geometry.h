/* A start that needs no pairs and no shared space: the two piles' shapes are laid over each other
 * (after Hoshen and Wolf 2018). That can fail in silence, so it is done twice, independently, and
 * believed only as far as the two agree. */
#ifndef CG_AUDIT_START_GEOMETRY_H
#define CG_AUDIT_START_GEOMETRY_H

#include "audit/match/match.h"

typedef enum cg_agreement {
    CG_AGREE_ON_NOTHING,
    CG_AGREE_ROUGHLY,
    CG_AGREE_ON_GROUPS,
    CG_AGREE_ON_ROWS
} cg_agreement;

/* Linear maps from each side's leading components, at unit length, to a joint space. */
typedef struct cg_alignment {
    int64_t widths[2];
    int64_t variates;
    float means[2][CG_MAX_VARIATES];
    float maps[2][CG_MAX_VARIATES * CG_MAX_VARIATES]; /* variates x the side's width */
} cg_alignment;

typedef struct cg_geometry {
    cg_agreement agreement;
    cg_alignment groups; /* unless they agree on nothing */
} cg_geometry;

/* Where the two agree on rows, it makes the match believe in those pairs, and in the known ones. */
corregen_status cg_lay_over(const cg_match *match, uint64_t seed, cg_geometry *geometry);

/* `out` is rows x variates, with rows of unit length. */
void cg_align_rows(const cg_device *device, const cg_alignment *alignment, int side,
                   const cg_points *sketches, float *out);

#endif
