/* What is measured before anything is learned, and only once: which rows count as absent, and each
 * view's preprocessing and sketch, with their correction for batches. `auto`, the trainer, the
 * finish and the audit alone all start here, so they agree. Every process of a group must make the
 * same calls. */
#ifndef CG_SURVEY_SURVEY_H
#define CG_SURVEY_SURVEY_H

#include "data/census.h"

typedef struct cg_survey {
    const corregen_data *data; /* masked; NULL until the survey is opened */
    bool preprocessed;
    cg_transform transforms[CORREGEN_MAX_VIEWS]; /* as the settings have them */
    bool sketched;
    cg_transform sketches[CORREGEN_MAX_VIEWS]; /* a few whitened principal components */
    bool *copied_columns[CORREGEN_MAX_VIEWS];  /* NULL, or a flag for each; sketches ignore them */
    bool compared_columns;
} cg_survey;

/* The means to survey. */
typedef struct cg_surveyor {
    const cg_device *device;
    const cg_settings *settings;
    cg_arena *arena; /* keeps what is measured */
} cg_surveyor;

/* Masks the data, and notes its placeholders in the settings. */
corregen_status cg_survey_open(cg_survey *survey, const corregen_data *data, cg_settings *settings,
                               cg_arena *arena);

/* Opens the survey, and chooses missing_value, empty_rows, placeholders, preprocess and components
 * where the host has not set them. */
corregen_status cg_survey_choose(cg_survey *survey, const corregen_data *data,
                                 corregen_settings *settings, cg_arena *arena);

/* In this order. Each does nothing if it has been done. */
corregen_status cg_survey_preprocess(cg_survey *survey, const cg_surveyor *surveyor);
corregen_status cg_survey_sketch(cg_survey *survey, const cg_surveyor *surveyor);

/* Preprocesses as `fitted` do, but by the column statistics of this data. */
corregen_status cg_survey_preprocess_like(cg_survey *survey, const cg_surveyor *surveyor,
                                          const cg_transform *fitted);

/* Draws the rows to cluster from `data`, which is the survey's in any pairing. */
corregen_status cg_survey_draw_reference(const cg_survey *survey, const cg_surveyor *surveyor,
                                         const corregen_data *data, cg_sample *reference);

int64_t cg_sketch_components(const corregen_data *data, int view);

/* A view's own preprocessing serves as its sketch if it has components. */
static inline bool cg_serves_as_sketch(const cg_transform *input)
{
    return input->components > 0;
}

/* missing_value.c and empty_rows.c: what `auto` sets, for each view. */
corregen_status cg_choose_missing_values(const corregen_data *data, cg_list *missing_value);
corregen_status cg_choose_empty_rows(const corregen_data *data, cg_list *empty_rows);

/* placeholders.c: adds a view's. `other` is the view that tells whether samples are related. */
corregen_status cg_find_placeholders(const cg_sampled_view *view, int other,
                                     cg_placeholders *found);

/* copied_columns.c: the columns of each later view that repeat one of view 0, or NULL. */
corregen_status cg_find_copied_columns(const cg_sampled_view *first_view, cg_arena *arena,
                                       bool **copied);

#endif
