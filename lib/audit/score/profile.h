/* A profile is a row made ready for comparing, by one fold's model. */
#ifndef CG_AUDIT_SCORE_PROFILE_H
#define CG_AUDIT_SCORE_PROFILE_H

#include "audit/score/scorer.h"

#define CG_PROFILED_ROWS 128 /* at once */

typedef struct cg_profiler {
    const cg_scoring *scoring;
    int fold;
    int64_t lanes;
    int64_t lengths[CG_HOST];
    int64_t starts[CG_HOST + 1]; /* of what each clue needs in a profile; the last is its width */
    float flatness[3][CG_MAX_MIXED]; /* of each component: on either side alone, and of both */
    float *inputs;                   /* the rest is room */
    float *others;
    float *variates;
    float *products;
} cg_profiler;

/* Makes room for any fold, and gives the width of the widest profile. */
corregen_status cg_profiler_open(cg_profiler *profiler, const cg_scoring *scoring,
                                 int64_t most_rows, cg_arena *arena, int64_t *width);

void cg_profiler_use_fold(cg_profiler *profiler, int fold);

static inline int64_t cg_profile_width(const cg_profiler *profiler)
{
    return profiler->starts[CG_HOST];
}

/* `blended` is as in cg_edges. */
corregen_status cg_write_profiles(const cg_profiler *profiler, int side, const int32_t *rows,
                                  const int32_t *blended, int64_t count, float *profiles);

/* Of a profile of side 0 and one of side 1: every clue but the host's, or 0 if it is not sought. */
void cg_compare_profiles(const cg_profiler *profiler, const float *a, const float *b, float *clues);

#endif
