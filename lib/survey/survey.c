#include "survey/survey.h"

#include "core/error.h"
#include "core/numbers.h"
#include "data/far_rows.h"
#include "data/mask.h"
#include "data/transform_fit.h"
#include "survey/batches.h"

enum {
    SKETCH_COMPONENTS = 64,
    REFERENCES_OF_A_FAR_ROW = 32
};

/* With about as many whitened components as rows, all rows would be equally far apart. */
int64_t cg_sketch_components(const corregen_data *data, int view)
{
    const int64_t columns = data->columns[view];
    const int64_t most = cg_min(SKETCH_COMPONENTS, cg_max(1, data->group_usable_rows / 2));
    return cg_min(cg_min(most, columns), CORREGEN_MAX_PARAMETERS / columns);
}

/* One pass over the views of a uniform sample. */
typedef struct visit {
    cg_survey *survey;
    const cg_surveyor *surveyor;
    cg_settings *choices; /* for the passes that make any */
    cg_sample sample;
    cg_row_scratch row_scratch;
    cg_arena scratch;
} visit;

typedef corregen_status view_task(visit *v, cg_sampled_view *view);

static corregen_status run_tasks(visit *v, view_task *task)
{
    const corregen_data *data = v->survey->data;
    const cg_surveyor *surveyor = v->surveyor;
    CG_TRY(cg_sample_draw(data, CG_TRANSFORM_ROWS, (uint64_t)surveyor->settings->seed, &v->scratch,
                          &v->sample));
    cg_row_scratch_allocate(&v->row_scratch, surveyor->device->threads, data, &v->scratch);
    CG_TRY(cg_arena_status(&v->scratch));
    for (int view = 0; view < data->views; view++)
        CG_TRY(task(v, &(cg_sampled_view){surveyor->device, &v->sample, view, &v->row_scratch,
                                          .memory = &v->scratch}));
    return CORREGEN_OK;
}

static corregen_status for_each_view(cg_survey *survey, const cg_surveyor *surveyor,
                                     view_task *task, cg_settings *choices)
{
    visit v = {survey, surveyor, choices, .scratch = cg_arena_like(surveyor->arena)};
    return cg_arena_release(&v.scratch, run_tasks(&v, task));
}

/* ---- Opening ---- */

static corregen_status find_placeholders(visit *v, cg_sampled_view *view)
{
    return cg_find_placeholders(view, view->view == 0, &v->choices->found_placeholders);
}

corregen_status cg_survey_open(cg_survey *survey, const corregen_data *data, cg_settings *settings,
                               cg_arena *arena)
{
    settings->found_placeholders = (cg_placeholders){0};
    CG_TRY(cg_mask_data(data, settings, arena, &survey->data));
    if (settings->placeholders == CG_PLACEHOLDERS_PRESENT || !data->presence)
        return CORREGEN_OK;
    cg_device device;
    CG_TRY(cg_device_init(&device, settings));
    device.watcher.progress = NULL; /* the search is brief, and has no order to report in */
    CG_TRY(for_each_view(survey, &(cg_surveyor){&device, settings, arena}, find_placeholders,
                         settings));
    if (settings->found_placeholders.count == 0)
        return CORREGEN_OK;
    return cg_mask_data(data, settings, arena, &survey->data);
}

static corregen_status choose_preprocessing(visit *v, cg_sampled_view *view)
{
    int64_t kind = 0;
    CG_TRY(cg_transform_choose(view, &kind));
    v->choices->preprocess.items[view->view] = (double)kind;
    v->choices->components.items[view->view] =
        (double)cg_sketch_components(v->survey->data, view->view);
    return CORREGEN_OK;
}

corregen_status cg_survey_choose(cg_survey *survey, const corregen_data *data,
                                 corregen_settings *settings, cg_arena *arena)
{
    cg_settings wish = settings->values;
    if (!cg_settings_is_set_by_host(settings, "missing_value"))
        CG_TRY(cg_choose_missing_values(data, &wish.missing_value));
    CG_TRY(cg_choose_empty_rows(data, &wish.empty_rows));
    /* A host that says what its empty rows are is not overruled by taking them for placeholders. */
    if (!cg_settings_is_set_by_host(settings, "empty_rows"))
        wish.placeholders = CG_PLACEHOLDERS_ABSENT;
    cg_settings_adopt(settings, &wish);
    CG_TRY(cg_survey_open(survey, data, &settings->values, arena));
    cg_device device;
    CG_TRY(cg_device_init(&device, &wish));
    wish.preprocess.count = wish.components.count = data->views;
    CG_TRY(
        for_each_view(survey, &(cg_surveyor){&device, &wish, arena}, choose_preprocessing, &wish));
    cg_settings_adopt(settings, &wish);
    return cg_settings_check_views(&settings->values, data->views);
}

/* ---- Preprocessing ---- */

/* A column that both tables carry would vouch for every given pair, so a sketch ignores it. */
static corregen_status leave_out_copies(visit *v, cg_sampled_view *view)
{
    cg_survey *survey = v->survey;
    cg_sampled_view first_view = *view;
    first_view.view = 0;
    if (!survey->compared_columns && v->surveyor->settings->audit == CG_AUDIT_ON)
        CG_TRY(cg_find_copied_columns(&first_view, v->surveyor->arena, survey->copied_columns));
    survey->compared_columns = true;
    view->left_out = survey->copied_columns[view->view];
    return CORREGEN_OK;
}

/* Of those that do not have their view's correction already. */
static corregen_status correct(const cg_survey *survey, const cg_surveyor *surveyor,
                               cg_transform *transforms)
{
    cg_transform *uncorrected[CORREGEN_MAX_VIEWS] = {0};
    for (int view = 0; view < survey->data->views; view++)
        uncorrected[view] =
            transforms[view].correction.fitted.count == 0 ? &transforms[view] : NULL;
    const cg_device device = cg_device_in_stage(surveyor->device, "batches");
    return cg_fit_corrections(&device, survey->data, uncorrected, surveyor->arena);
}

static corregen_status fit_transform(visit *v, cg_sampled_view *view)
{
    cg_transform *transform = &v->survey->transforms[view->view];
    if (cg_serves_as_sketch(transform))
        CG_TRY(leave_out_copies(v, view));
    return cg_transform_fit(transform, view, (uint64_t)v->surveyor->settings->seed);
}

corregen_status cg_survey_preprocess(cg_survey *survey, const cg_surveyor *surveyor)
{
    const cg_settings *settings = surveyor->settings;
    const corregen_data *data = survey->data;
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
    survey->preprocessed = data->presence != NULL;
    if (data->presence)
        CG_TRY(for_each_view(survey, surveyor, fit_transform, NULL));
    return correct(survey, surveyor, survey->transforms);
}

static corregen_status refit_transform(visit *v, cg_sampled_view *view)
{
    cg_transform *transform = &v->survey->transforms[view->view];
    if (cg_serves_as_sketch(transform))
        CG_TRY(leave_out_copies(v, view));
    return cg_transform_refit(transform, view);
}

corregen_status cg_survey_preprocess_like(cg_survey *survey, const cg_surveyor *surveyor,
                                          const cg_transform *fitted)
{
    for (int view = 0; view < survey->data->views; view++)
        CG_TRY(cg_transform_clone(&fitted[view], &survey->transforms[view], surveyor->arena));
    survey->preprocessed = true;
    CG_TRY(for_each_view(survey, surveyor, refit_transform, NULL));
    return correct(survey, surveyor, survey->transforms);
}

static corregen_status fit_sketch(visit *v, cg_sampled_view *view)
{
    const corregen_data *data = v->survey->data;
    cg_transform *sketch = &v->survey->sketches[view->view];
    *sketch = v->survey->transforms[view->view];
    CG_TRY(leave_out_copies(v, view));
    if (cg_serves_as_sketch(sketch))
        return CORREGEN_OK;
    int64_t kind = 0;
    CG_TRY(cg_transform_choose(view, &kind));
    CG_TRY(cg_transform_allocate(sketch, kind, data->columns[view->view],
                                 cg_sketch_components(data, view->view), v->surveyor->arena));
    return cg_transform_fit(sketch, view, (uint64_t)v->surveyor->settings->seed);
}

corregen_status cg_survey_sketch(cg_survey *survey, const cg_surveyor *surveyor)
{
    if (survey->sketched)
        return CORREGEN_OK;
    survey->sketched = true;
    CG_TRY(for_each_view(survey, surveyor, fit_sketch, NULL));
    return correct(survey, surveyor, survey->sketches);
}

/* The paper's sample is uniform. */
corregen_status cg_survey_draw_reference(const cg_survey *survey, const cg_surveyor *surveyor,
                                         const corregen_data *data, cg_sample *reference)
{
    const cg_settings *settings = surveyor->settings;
    const uint64_t seed = (uint64_t)settings->seed;
    const int64_t limit = settings->reference_rows;
    const int64_t most_far = limit / REFERENCES_OF_A_FAR_ROW / data->group.ranks;
    if (settings->clustering == CG_CLUSTERING_PAPER || data->group_usable_rows <= limit ||
        most_far == 0)
        return cg_sample_draw(data, limit, seed, surveyor->arena, reference);
    const cg_device device = cg_device_in_stage(surveyor->device, "sample");
    cg_kept_rows far;
    CG_TRY(
        cg_find_far_rows(&device, data, survey->transforms, most_far, seed, surveyor->arena, &far));
    return cg_sample_draw_with(data, &far, limit, seed, surveyor->arena, reference);
}
