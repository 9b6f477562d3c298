/* The pair audit. Which row of view 0 belongs with which row of another view is a latent variable,
 * and one EM learns it together with a scorer of pairs:
 *
 *     start/  ->  score/  ->  match/  ->  findings/
 *                   ^-----------'
 *
 * start/ makes a first guess. score/ is the M-step, and match/ the E-step. findings/ reads the
 * results off the last posterior and changes none of it. No network takes part, and what is stored
 * holds no sample's row. */
#ifndef CG_AUDIT_AUDIT_H
#define CG_AUDIT_AUDIT_H

#include "audit/regions.h"
#include "audit/start/geometry.h"
#include "survey/survey.h"

/* Link v is view 0 against view v. That leaves link 0 free for view 1 against view 2, which tells a
 * fault of view 0 from a fault in each of the others. */
#define CG_LINK_1_2 0

static inline int cg_linked_view(int link, int side)
{
    return link == CG_LINK_1_2 ? side + 1 : side * link;
}

static inline int cg_first_link(int views)
{
    return views > 2 ? CG_LINK_1_2 : 1;
}

typedef enum cg_link_state {
    CG_UNAUDITED, /* the audit is off, or there were too few pairs */
    CG_UNLINKED,  /* no pairing was found under which the views say anything about each other */
    CG_LINKED
} cg_link_state;

typedef struct cg_link {
    int64_t state;
    int64_t offset; /* by which the whole fitted file may have slipped, or 0 */
    cg_scorer scorer;
    /* Without the host's scorer, and with it if it was there. Their suspect and wrong shares are
     * those of the fitted data's given pairs. */
    cg_calibration calibrations[2];
} cg_link;

typedef struct cg_audit {
    int views;
    cg_reading readings[CORREGEN_MAX_VIEWS];
    cg_regions regions[CORREGEN_MAX_VIEWS];
    cg_link links[CORREGEN_MAX_VIEWS];
} cg_audit;

/* The posterior for a data set. A link that is not CG_LINKED has no pairs. */
typedef struct cg_pairing {
    const corregen_data *data;
    cg_match links[CORREGEN_MAX_VIEWS];
} cg_pairing;

/* An audit with the pairing of the data that it was fitted on. */
typedef struct cg_fitted_audit {
    cg_audit audit;
    cg_pairing pairing;
    /* Of piles. The caller sets the first: NULL, or for each row its known partner or -1. */
    const int32_t *known;
    cg_geometry *geometry;
} cg_fitted_audit;

/* Without them, the audit does nothing. */
static inline bool cg_needs_sketches(const cg_settings *settings)
{
    return settings->audit == CG_AUDIT_ON || settings->clustering == CG_CLUSTERING_GRAPH;
}

/* ---- audit.c ---- */

/* Does nothing if it has been done, and with audit=off only takes the sketches. It borrows from the
 * survey. */
corregen_status cg_audit_fit(cg_fitted_audit *fitted, cg_survey *survey,
                             const cg_surveyor *surveyor);

/* Lets a shallow copy of an audit read the batches of `data` that it has not seen. `anchors` are
 * NULL, or of each view's sketch. */
corregen_status cg_audit_map_batches(cg_audit *audit, const cg_device *device,
                                     const corregen_data *data, const cg_points *anchors,
                                     cg_arena *arena);

/* Of data that is masked. `host` has no callback if there is none. */
corregen_status cg_audit_judge(const cg_audit *audit, const cg_device *device,
                               const corregen_scorer *host, const corregen_data *data,
                               cg_arena *arena, cg_pairing *pairing);

/* ---- view_order.c ---- */

/* Refuses data, which is not masked, if most of its rows are unfamiliar, and would be familiar with
 * the views in another order. */
corregen_status cg_check_view_order(const cg_audit *audit, const cg_device *device,
                                    const cg_settings *settings, const corregen_data *data,
                                    const cg_arena *memory);

/* ---- trust.c ---- */

/* A row's trust in a view is 0 if the view is absent, the probability that it is rightly paired
 * with view 0 where the audit can tell, and otherwise 1. Here it depends on the row alone. `views`
 * are tables of the same rows, and `trust` is rows x views. */
corregen_status cg_trust_alone(const cg_audit *audit, const cg_features *views,
                               const cg_presence *presence, const cg_arena *memory, float *trust);

/* The same for rows of the fitted data, from the scores that it has. False if one is lacking. */
bool cg_recall_trust(const cg_fitted_audit *fitted, const int64_t *rows, int64_t count,
                     float *trust);

/* Puts the view's rows in the order of their likely partners in view 0: row order[i] goes with row
 * i, with this trust. Each row is used once, and the rows that have a view stay the same. */
corregen_status cg_mend_order(const cg_pairing *pairing, int view, const cg_arena *memory,
                              int32_t *order, float *trust);

/* A sample of the data with each view in that order, and its rows' trust. */
typedef struct cg_reference {
    cg_sample sample;
    float *trust;
} cg_reference;

corregen_status cg_draw_mended_reference(const cg_pairing *pairing, const cg_survey *survey,
                                         const cg_surveyor *surveyor, cg_reference *reference);

/* ---- findings/ ---- */

bool cg_wants_audit(const corregen_results *results);

corregen_status cg_write_findings(const cg_audit *audit, const cg_pairing *pairing,
                                  const corregen_results *results, const cg_arena *memory);

/* With more than one rank, every process of the group must call it. */
corregen_status cg_write_group_partners(const cg_audit *audit, const cg_pairing *pairing,
                                        const cg_device *device, const corregen_group *group,
                                        const corregen_results *results, const cg_arena *memory);

/* ---- audit_file.c ---- */

/* `inputs` are the views' own preprocessing, and must live as long as the audit. */
void cg_audit_fields(cg_archive *archive, cg_audit *audit, const cg_transform *inputs);

void cg_sketch_fields(cg_archive *archive, cg_transform *sketch, const cg_transform *input);

#endif
