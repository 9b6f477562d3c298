/* Fitting a model's chain, from trained networks and the data. */
#include "core/abi.h"
#include "core/error.h"
#include "model/model.h"

static corregen_status fit_stages(corregen_model *model, cg_fitting *fitting)
{
    const cg_stage *const *chain = cg_model_chain(model);
    for (int place = 0; place < CG_STAGES; place++)
        fitting->needs |= chain[place]->needs;
    for (int place = 0; place < CG_STAGES; place++) {
        cg_arena scratch = cg_arena_like(&model->arena);
        fitting->device = cg_device_in_stage(&fitting->device, chain[place]->name);
        CG_TRY(cg_progress(&fitting->device, 0, 1));
        CG_TRY(cg_arena_release(&scratch, chain[place]->fit(model, fitting, &scratch)));
    }
    return CORREGEN_OK;
}

static corregen_status build(corregen_model *model, const cg_learned *learned,
                             const corregen_results *results, cg_arena *arena)
{
    const cg_settings *settings = &learned->settings.values;
    const corregen_data *data = learned->survey->data;
    cg_survey survey = *learned->survey;
    cg_fitted_audit *fitted = CG_NEW(arena, cg_fitted_audit, 1);
    CG_TRY(cg_arena_status(arena));
    if (learned->audit)
        *fitted = *learned->audit;
    cg_arena between_stages = cg_arena_like(arena);
    cg_fitting fitting = {.survey = &survey,
                          .audit = fitted,
                          .networks = learned->networks,
                          .arena = &between_stages,
                          .lasting = arena};
    const cg_surveyor surveyor = {&fitting.device, settings, arena};
    CG_TRY(cg_data_check_readable(data));
    CG_TRY(cg_check_clusters(settings, data));
    CG_TRY(cg_device_init(&fitting.device, settings));
    CG_TRY(cg_audit_fit(fitted, &survey, &surveyor));
    /* The paper's clustering pairs the rows anew by itself. */
    CG_TRY(cg_draw_mended_reference(settings->clustering == CG_CLUSTERING_PAPER
                                        ? &(cg_pairing){.data = data}
                                        : &fitted->pairing,
                                    &survey, &surveyor, &fitting.drawn));

    model->settings = learned->settings;
    cg_settings_drop_callbacks(&model->settings.values);
    model->views = data->views;
    memcpy(model->columns, data->columns, sizeof model->columns);
    cg_model_open_names(model);
    model->references = fitting.reference.rows = fitting.drawn.sample.count;
    fitting.reference.numbers = fitting.drawn.sample.rows;
    CG_TRY(cg_arena_release(&between_stages, fit_stages(model, &fitting)));
    CG_TRY(cg_predict(model, &fitting.device, data, &fitting, results));
    CG_TRY(cg_write_group_partners(&fitted->audit, &fitted->pairing, &fitting.device, &data->group,
                                   results, arena));
    return cg_write_findings(&fitted->audit, &fitted->pairing, results, arena);
}

corregen_status cg_model_build(const cg_learned *learned, const cg_arena *memory,
                               const corregen_results *results, corregen_model **model)
{
    corregen_results wanted = {0};
    if (results)
        CG_TRY(CG_IMPORT(&wanted, results));
    corregen_status status = CORREGEN_OK;
    corregen_model *made = cg_handle_create(&memory->allocator, sizeof *made, &status);
    if (!made)
        return status;
    cg_arena arena = cg_arena_like(memory);
    status = cg_arena_release(&arena, build(made, learned, &wanted, &arena));
    if (!model)
        return cg_arena_release(&made->arena, status);
    if (status == CORREGEN_OK)
        status = cg_own_networks(made);
    *model = cg_handle_keep(made, status);
    return status;
}

static corregen_status rebuild(const corregen_model *model, cg_learned learned,
                               const corregen_data *data, const corregen_results *results,
                               corregen_model **rebuilt, cg_arena *arena)
{
    cg_device device;
    CG_TRY(cg_device_init(&device, &learned.settings.values));
    const cg_surveyor surveyor = {&device, &learned.settings.values, arena};
    cg_survey survey = {0};
    /* One process of a group must not refuse alone. */
    if (data->group.ranks == 1)
        CG_TRY(cg_check_view_order(&model->audit, &device, &learned.settings.values, data, arena));
    CG_TRY(cg_survey_open(&survey, data, &learned.settings.values, arena));
    CG_TRY(cg_survey_preprocess_like(&survey, &surveyor, model->description.transforms));
    learned.survey = &survey;
    CG_TRY(cg_model_build(&learned, arena, results, rebuilt));
    if (!rebuilt)
        return CORREGEN_OK;
    const corregen_status status = cg_names_copy(&model->names, &(*rebuilt)->names);
    *rebuilt = cg_handle_keep(*rebuilt, status);
    return status;
}

corregen_status corregen_model_recluster(const corregen_model *model, const corregen_data *data,
                                         const corregen_settings *settings,
                                         const corregen_results *results,
                                         corregen_model **reclustered)
{
    if (reclustered)
        *reclustered = NULL;
    CG_TRY(cg_model_check_data(model, data));
    cg_learned learned = {.settings = model->settings};
    memcpy(learned.networks, model->description.networks, sizeof learned.networks);
    cg_settings *values = &learned.settings.values;
    cg_settings_adopt_runtime(values, settings);
    if (settings && cg_settings_is_set_by_host(settings, "seed"))
        values->seed = settings->values.seed;
    if (settings && cg_settings_is_set_by_host(settings, "clusters"))
        values->clusters = settings->values.clusters;
    cg_arena arena = cg_arena_like(&model->arena);
    return cg_arena_release(&arena, rebuild(model, learned, data, results, reclustered, &arena));
}
