/* The pair audit. It needs no network: it works on each view's sketch, a few whitened principal
 * components, and on the sketches of a reference sample.
 *
 *     link.c, pair_model.h   score a pair, and rank it among random pairings
 *     calibration.h          turns ranks into the mismatch rate and each pair's probability
 *     judge.h                does both for a block of rows, each on its own
 *     ledger.h               collects a data set's verdicts and writes the results
 *     matcher.h, repair.h    find the partners of the wrong pairs' rows */
#ifndef CG_AUDIT_AUDIT_H
#define CG_AUDIT_AUDIT_H

#include "audit/calibration.h"
#include "audit/familiarity.h"
#include "audit/matcher.h"
#include "cluster/neighbors.h"
#include "data/census.h"

#define CG_LEAST_PAIRS   ((int64_t)2 * CG_FOLDS)
#define CG_MAX_NEGATIVES 4095
#define CG_NEIGHBORS     15 /* reference rows that speak for a row's neighbourhood */

/* Link v is view 0 against view v. That leaves link 0 free for the witness: view 1 against view 2,
 * which tells a fault of view 0 from a fault in each of the others. */
#define CG_WITNESS 0

static inline int cg_linked_view(int link, int side)
{
    return link == CG_WITNESS ? side + 1 : side * link;
}

static inline cg_presence cg_pair_of_views(int first, int second)
{
    return (cg_presence)(1U << first | 1U << second);
}

static inline bool cg_has_views(cg_presence presence, cg_presence views)
{
    return (presence & views) == views;
}

static inline cg_presence cg_linked_views(int link)
{
    return cg_pair_of_views(cg_linked_view(link, 0), cg_linked_view(link, 1));
}

/* How a link of format version 1 ranks and trusts a pair; see version_1.h. */
typedef struct cg_folded_link {
    float *negative_variates; /* folds x negatives x CG_VARIATES, of random rows of side 1 */
    uint8_t *folds;           /* of each reference row */
    float *probabilities;     /* of each rank */
} cg_folded_link;

typedef struct cg_link {
    cg_pair_model model;
    cg_familiarity familiarity[2];
    double neighbor_weight; /* of shared neighbours in a pair's score; mostly 0 */
    int64_t negatives;
    float *negative_scores; /* falling */
    uint16_t *ranks;        /* of each reference row's pair, by the fit that left it out */
    cg_calibration calibration;
    double mean_trust; /* of the reference's pairs */
    cg_matcher matcher;

    cg_folded_link folded;
    double benefit_of_doubt; /* 0, unless the link is of format version 1 */
} cg_link;

typedef struct cg_reference_length {
    float length;
    int32_t row;
} cg_reference_length;

typedef struct cg_audit {
    int views;
    bool folded; /* it was fitted by format version 1, and has no lengths */
    int64_t references;
    cg_presence *presence;
    cg_transform sketches[CORREGEN_MAX_VIEWS];
    float *directions[CORREGEN_MAX_VIEWS]; /* the reference's sketches at unit length */
    float *lengths[CORREGEN_MAX_VIEWS];
    int64_t most_entries[CORREGEN_MAX_VIEWS]; /* see cg_familiar_entries */
    cg_reference_length *by_length[2];        /* views 0 and 1, where links start; rising */
    float *trust;                             /* references x views */
    cg_link links[CORREGEN_MAX_VIEWS];
} cg_audit;

static inline bool cg_is_audited(const cg_audit *audit, int link)
{
    return audit->links[link].model.landmarks > 0;
}

/* A view's own preprocessing serves as its sketch if it has components. */
static inline bool cg_serves_as_sketch(const cg_transform *input)
{
    return input->components > 0;
}

/* ---- audit.c ---- */

/* A row's trust in a view is 0 if the view is absent, the probability that it is rightly paired
 * with view 0 where the audit can tell, and otherwise 1. */
void cg_trust_presence(const cg_presence *presence, int64_t rows, int views, float *trust);

int64_t cg_sketch_components(const corregen_data *data, int view);

corregen_status cg_sketch_fit(cg_transform *sketch, const cg_sampled_view *view, int64_t kind,
                              uint64_t seed, cg_arena *arena);

/* An audit of nothing yet, which knows the views that the reference sample has. */
corregen_status cg_audit_start(cg_audit *audit, const cg_sample *sample, cg_arena *arena);

/* Fits what the trust needs. `inputs` are the views' own preprocessing, and must live as long as
 * the audit. With audit=off only the sketches and directions are made. */
corregen_status cg_audit_fit(cg_audit *audit, const cg_device *device, const cg_settings *settings,
                             const cg_sample *sample, const cg_transform *inputs, cg_arena *arena);

/* Adds what only the repair needs: the matchers and the witness. */
corregen_status cg_audit_fit_repair(cg_audit *audit, const cg_device *device,
                                    const cg_settings *settings, const cg_sample *sample,
                                    cg_arena *arena);

/* A matcher of any two views, from the stored reference rows alone. */
corregen_status cg_audit_improvise_matcher(const cg_audit *audit, const cg_device *device,
                                           const int views[2], cg_arena *arena,
                                           cg_matcher *matcher);

/* ---- link.c ---- */

corregen_status cg_link_fit(cg_audit *audit, int link, const cg_device *device, uint64_t seed,
                            cg_arena *arena);

/* `neighbors` are each side's CG_NEIGHBORS, and are read only if the link weighs them. */
uint16_t cg_link_rank(const cg_link *link, float agreement, const int32_t *const neighbors[2]);

/* ---- reference.c ---- */

/* Fills `by_length`. */
corregen_status cg_reference_index(cg_audit *audit, cg_arena *arena);

/* The reference row whose pair has these sketches, or -1. */
int64_t cg_reference_find(const cg_audit *audit, const cg_kernels *kernels, int link,
                          const float *const sketches[2]);

/* The sketches of some reference rows; of unit length if the audit has no lengths. */
void cg_reference_sketches(const cg_audit *audit, int view, const int64_t *rows, int64_t count,
                           float *sketches);

/* Each query's nearest reference rows among those that have the link's pair. `scores` is a
 * cg_search's. */
void cg_reference_neighbors(const cg_audit *audit, const cg_device *device, int link, int side,
                            const cg_points *queries, int64_t wanted, float *scores,
                            int32_t *found);

/* ---- audit_file.c ---- */

/* What cg_audit_start made, but for the number of views. */
void cg_audit_reference_fields(cg_archive *archive, cg_audit *audit, int64_t most_references);

/* The rest. */
void cg_audit_fields(cg_archive *archive, cg_audit *audit, const cg_transform *inputs);

#endif
