/* Whether a row is like anything in the fit.
 *
 * In each view a row strays from the nearest of a few anchors. The log of that distance is scaled
 * so that it is 0 for the fit's median row and 1 at the top tenth. The views' strayings are summed,
 * over the root of their number, and a row is unfamiliar past a limit. The anchors are few, since
 * many would also cover the stray cells of a type that the fit otherwise lacks.
 *
 * One row's straying is noisy. In a new batch, a row is also unfamiliar where the rows around it
 * stray on average, past a lower limit. */
#ifndef CG_MODEL_FAMILIARITY_H
#define CG_MODEL_FAMILIARITY_H

#include "model/stage.h"

/* Parts of a new batch, and how far their rows lie from the fit on average. */
typedef struct cg_surroundings {
    cg_points centers;
    float *distances;
} cg_surroundings;

typedef struct cg_familiar_view {
    cg_points anchors; /* of the sketch; none where nothing is known */
    float *precisions; /* of a row's offset from its anchor, for each column */
    double median;
    double unit;
    /* A row of the fit is familiar all the same. It is known by how far it strays. */
    int64_t outlier_count;
    float *outliers;
    cg_surroundings *of_batch; /* NULL, or for each batch of the data in hand; never stored */
} cg_familiar_view;

typedef struct cg_familiarity {
    cg_familiar_view views[CORREGEN_MAX_VIEWS];
    double limit; /* 0 if it was not measured */
    double usual; /* the straying of the top tenth */
} cg_familiarity;

/* From the reference rows' sketches, if the chain has any. */
corregen_status cg_fit_familiarity(corregen_model *model, const cg_fitting *fitting,
                                   cg_arena *scratch);

/* For a shallow copy of a model, once its batches are mapped. */
corregen_status cg_survey_new_batches(corregen_model *model, const cg_device *device,
                                      const corregen_data *data, cg_arena *arena);

/* Of a row of the block. */
bool cg_is_unfamiliar(const corregen_model *model, const cg_pass *pass, int64_t row);

cg_fields cg_familiarity_fields;

#endif
