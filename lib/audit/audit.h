/* The pair audit. It needs no network: it works on each view's sketch, a few whitened principal
 * components, and on the sketches of a reference sample. */
#ifndef CG_AUDIT_AUDIT_H
#define CG_AUDIT_AUDIT_H

#include "audit/calibration.h"
#include "data/transform.h"

/* The reference rows that vote on a row's neighbourhood. */
#define CG_VOTERS 15

/* View 0 against one other. */
typedef struct cg_audited_view {
    cg_pair_model model;
    uint8_t *folds;       /* of each reference row */
    float *probabilities; /* of each rank, as the reference sample gives them */
    double mean_trust;    /* of the reference's pairs */
    double rate;
    double benefit_of_doubt;
} cg_audited_view;

typedef struct cg_audit {
    int views;
    int64_t references;
    cg_presence *presence;
    cg_transform sketches[CORREGEN_MAX_VIEWS];
    float *directions[CORREGEN_MAX_VIEWS]; /* the reference's sketches at unit length */
    float *trust;                          /* references x views */
    cg_audited_view audited[CORREGEN_MAX_VIEWS];
} cg_audit;

/* A row's trust in a view is 0 if the view is absent, the probability that it is rightly paired
 * with view 0 where the audit can tell, and otherwise 1. */
void cg_trust_presence(const cg_presence *presence, int64_t rows, int views, float *trust);

static inline cg_presence cg_pair_of_views(int first, int second)
{
    return (cg_presence)(1U << first | 1U << second);
}

static inline bool cg_has_views(cg_presence presence, cg_presence views)
{
    return (presence & views) == views;
}

static inline bool cg_is_audited(const cg_audit *audit, int view)
{
    return audit->audited[view].model.landmarks > 0;
}

/* A view's own preprocessing serves as its sketch if it has components. */
static inline bool cg_serves_as_sketch(const cg_transform *input)
{
    return input->components > 0;
}

int64_t cg_sketch_components(int64_t columns);

/* An audit of nothing yet, which knows the views that the reference sample has. */
corregen_status cg_audit_start(cg_audit *audit, const cg_sample *sample, cg_arena *arena);

/* `inputs` are the views' own preprocessing, and
 * must live as long as the audit. With audit=off only the sketches and directions are made. */
corregen_status cg_audit_fit(cg_audit *audit, const cg_device *device, const cg_settings *settings,
                             const cg_sample *sample, const cg_transform *inputs, cg_arena *arena);

void cg_audit_fields(cg_archive *archive, cg_audit *audit, const cg_transform *inputs);

/* The verdict on a block of rows, for one view. */
typedef struct cg_verdict {
    uint8_t folds[CG_BLOCK_ROWS];
    uint16_t ranks[CG_BLOCK_ROWS];
    float strangeness[CG_BLOCK_ROWS]; /* 0 to 1: how badly the rows around this pair are paired */
    float *variates[2];               /* CG_BLOCK_ROWS x CG_ALL_VARIATES */
    float *scratch;
    float *scores;
    int32_t voters[CG_BLOCK_ROWS * CG_VOTERS];
} cg_verdict;

/* `scores` is a neighbour search's, for the reference rows. */
void cg_verdict_allocate(cg_verdict *verdict, float *scores, cg_arena *arena);

/* Judges CG_BLOCK_ROWS pairs, given as the sketches of view 0 and of the view. Without
 * `both_sides`, the strangeness is view 0's alone. */
void cg_audit_judge(const cg_device *device, const cg_audit *audit, int view,
                    const float *const sketches[2], bool both_sides, cg_verdict *verdict);

#endif
