/* First guesses, for data whose given pairs teach too little. */
#ifndef CG_AUDIT_START_START_H
#define CG_AUDIT_START_START_H

#include "audit/match/match.h"

/* A start reads only so many of a sketch's components, the strongest. */
#define CG_LEADING 8

/* Copies the leading components, padded with zeros. */
static inline void cg_take_leading(const cg_points *sketches, float *leading)
{
    for (int64_t i = 0; i < sketches->rows * CG_LEADING; i++)
        leading[i] = i % CG_LEADING < sketches->columns
                         ? cg_point(sketches, i / CG_LEADING)[i % CG_LEADING]
                         : 0;
}

/* Gives each of the CG_LEADING columns mean 0 and variance 1, and then each row their mean length,
 * so that neither a component nor an outlier takes over. */
void cg_level_leading(const cg_kernels *kernels, float *leading, int64_t rows);

/* offset.c: the offset by which the whole file seems to have slipped, or 0. Only with `far` does it
 * try those beyond a few thousand rows. */
corregen_status cg_find_offset(const cg_match *match, bool far, int64_t *offset);

/* few_right.c: looks for a small share of right pairs among the training's. If the evidence for a
 * link is then higher than `*evidence`, it replaces that and the weights. */
corregen_status cg_find_few_right(const cg_device *device, const cg_training *training,
                                  const cg_arena *memory, double *evidence);

/* shared_space.c: makes the match believe in those partners that stand out by their cosine, and in
 * nothing else. */
corregen_status cg_believe_shared_space(const cg_match *match);

#endif
