#include "model/survey.h"

#include "core/error.h"
#include "data/far_rows.h"
#include "data/transform_fit.h"

enum {
    REFERENCES_OF_A_FAR_ROW = 32
};

static corregen_status fit_transforms(cg_survey *survey, const cg_surveyor *surveyor, bool refit,
                                      cg_arena *scratch)
{
    const uint64_t seed = (uint64_t)surveyor->settings->seed;
    cg_sample sample;
    cg_row_scratch row_scratch;
    CG_TRY(cg_sample_draw(surveyor->data, CG_TRANSFORM_ROWS, seed, scratch, &sample));
    cg_row_scratch_allocate(&row_scratch, surveyor->device->threads, surveyor->data, scratch);
    CG_TRY(cg_arena_status(scratch));
    for (int view = 0; view < surveyor->data->views; view++) {
        const cg_sampled_view sampled = {surveyor->device, &sample, view, &row_scratch, scratch};
        cg_transform *transform = &survey->transforms[view];
        CG_TRY(refit ? cg_transform_refit(transform, &sampled)
                     : cg_transform_fit(transform, &sampled, seed));
    }
    survey->preprocessed = true;
    return CORREGEN_OK;
}

corregen_status cg_survey_preprocess(cg_survey *survey, const cg_surveyor *surveyor)
{
    const cg_settings *settings = surveyor->settings;
    const corregen_data *data = surveyor->data;
    if (survey->preprocessed)
        return CORREGEN_OK;
    for (int view = 0; view < data->views; view++) {
        cg_transform *transform = &survey->transforms[view];
        CG_TRY(cg_transform_allocate(
            transform, (int64_t)cg_for_view(&settings->preprocess, view), data->columns[view],
            (int64_t)cg_for_view(&settings->components, view), surveyor->arena));
        if (!data->presence && (transform->kind != CG_PREPROCESS_NONE || transform->components > 0))
            return CG_FAIL(CORREGEN_ERROR_SETTING,
                           "data without a read callback needs preprocess=none and components=0");
    }
    if (!data->presence)
        return CORREGEN_OK;
    cg_arena scratch = cg_arena_like(surveyor->arena);
    return cg_arena_release(&scratch, fit_transforms(survey, surveyor, false, &scratch));
}

corregen_status cg_survey_preprocess_like(cg_survey *survey, const cg_surveyor *surveyor,
                                          const cg_transform *fitted)
{
    for (int view = 0; view < surveyor->data->views; view++)
        CG_TRY(cg_transform_clone(&fitted[view], &survey->transforms[view], surveyor->arena));
    cg_arena scratch = cg_arena_like(surveyor->arena);
    return cg_arena_release(&scratch, fit_transforms(survey, surveyor, true, &scratch));
}

/* The paper's sample is uniform. */
static corregen_status draw_reference(cg_survey *survey, const cg_surveyor *surveyor)
{
    const cg_settings *settings = surveyor->settings;
    const corregen_data *data = surveyor->data;
    const uint64_t seed = (uint64_t)settings->seed;
    const int64_t limit = settings->reference_rows;
    const int64_t most_far = limit / REFERENCES_OF_A_FAR_ROW / data->group.ranks;
    if (settings->clustering == CG_CLUSTERING_PAPER || data->group_usable_rows <= limit ||
        most_far == 0)
        return cg_sample_draw(data, limit, seed, surveyor->arena, &survey->reference);
    const cg_device device = cg_device_in_stage(surveyor->device, "sample");
    cg_kept_rows far;
    CG_TRY(
        cg_find_far_rows(&device, data, survey->transforms, most_far, seed, surveyor->arena, &far));
    return cg_sample_draw_with(data, &far, limit, seed, surveyor->arena, &survey->reference);
}

corregen_status cg_survey_audit(cg_survey *survey, const cg_surveyor *surveyor)
{
    const cg_settings *settings = surveyor->settings;
    if (survey->audited)
        return CORREGEN_OK;
    const cg_device device = cg_device_in_stage(surveyor->device, "audit");
    CG_TRY(draw_reference(survey, surveyor));
    CG_TRY(cg_audit_start(&survey->audit, &survey->reference, surveyor->arena));
    if (cg_needs_sketches(settings))
        CG_TRY(cg_audit_fit(&survey->audit, &device, settings, &survey->reference,
                            survey->transforms, surveyor->arena));
    survey->audited = true;
    return CORREGEN_OK;
}
