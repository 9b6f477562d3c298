/* Whether a sketch is like those that a pair model was fitted on. Noise with the right means and
 * variances fails in one of two ways. In a view with few columns it lies off the data, far from
 * every landmark in directions where real rows hardly vary. In a wide view it has next to nothing
 * along the principal axes, so its sketch is too short. A sparse view, such as word counts, has no
 * dominant axes to tell by, but there noise fills far more cells than any real row. */
#ifndef CG_AUDIT_FAMILIARITY_H
#define CG_AUDIT_FAMILIARITY_H

#include "audit/pair_model.h"

typedef struct cg_familiarity {
    float *precisions; /* of a row's offset from its nearest landmark, for each column */
    double farthest;   /* of that offset's weighted square */
    double shortest;   /* of the square of the sketch's leading columns */
} cg_familiarity;

/* Takes the landmarks as a sample of the rows. */
corregen_status cg_familiarity_fit(cg_familiarity *familiarity, const cg_pair_model *model,
                                   int side, cg_arena *arena);

bool cg_is_familiar(const cg_familiarity *familiarity, const cg_pair_side *side,
                    const float *sketch, int32_t nearest_landmark);

/* The most cells that a familiar row fills, given those of the fullest reference row; 0 for any. */
int64_t cg_familiar_entries(int64_t fullest, int64_t columns);

void cg_familiarity_fields(cg_archive *archive, cg_familiarity *familiarity, int64_t columns);

#endif
