/* What a fit measures before any training, and only once: each view's preprocessing, the reference
 * rows, and the audit of their pairs. `auto`, the trainer and the finish share one survey. */
#ifndef CG_MODEL_SURVEY_H
#define CG_MODEL_SURVEY_H

#include "audit/audit.h"

typedef struct cg_survey {
    bool preprocessed;
    cg_transform transforms[CORREGEN_MAX_VIEWS];
    bool audited;
    cg_sample reference;
    cg_audit audit;
} cg_survey;

/* The data and the means to survey it. */
typedef struct cg_surveyor {
    const cg_device *device;
    const cg_settings *settings;
    const corregen_data *data;
    cg_arena *arena; /* keeps what is measured */
} cg_surveyor;

/* Each does nothing if it has been done. The audit comes second. */
corregen_status cg_survey_preprocess(cg_survey *survey, const cg_surveyor *surveyor);
corregen_status cg_survey_audit(cg_survey *survey, const cg_surveyor *surveyor);

/* Preprocesses as `fitted` do, but by the column statistics of this data. */
corregen_status cg_survey_preprocess_like(cg_survey *survey, const cg_surveyor *surveyor,
                                          const cg_transform *fitted);

/* Without the sketches, the audit knows only which views the reference rows have. */
static inline bool cg_needs_sketches(const cg_settings *settings)
{
    return settings->audit == CG_AUDIT_ON || settings->clustering == CG_CLUSTERING_GRAPH;
}

#endif
