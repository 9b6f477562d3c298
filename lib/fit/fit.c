/* From data to a trainer, from a trainer to a model, and the whole fit in one call. */
#include "core/abi.h"
#include "core/error.h"
#include "fit/auto.h"
#include "model/joint_graph.h"
#include "model/model.h"
#include "trainer/trainer.h"

corregen_status corregen_trainer_create_auto(const corregen_settings *settings,
                                             const corregen_data *data,
                                             const corregen_callbacks *callbacks,
                                             const corregen_allocator *allocator,
                                             corregen_trainer **trainer)
{
    CG_CLEAR_OUTPUT(trainer);
    CG_REQUIRE(data);
    corregen_status status = CORREGEN_OK;
    corregen_trainer *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->settings = cg_settings_snapshot(settings);
    if (!made->settings.chosen)
        status =
            cg_choose_settings(&made->settings, data, &made->survey, &made->audit, &made->arena);
    if (status == CORREGEN_OK)
        status = cg_trainer_set_up(made, data, callbacks);
    *trainer = cg_handle_keep(made, status);
    return status;
}

corregen_status corregen_trainer_finish(corregen_trainer *trainer, const corregen_results *results,
                                        corregen_model **model)
{
    if (model)
        *model = NULL;
    CG_REQUIRE(trainer);
    CG_TRY(cg_trainer_check_between_steps(trainer, "finish"));
    CG_TRY(cg_share_statistics(trainer));
    cg_learned learned = {
        .settings = trainer->settings, .survey = &trainer->survey, .audit = &trainer->audit};
    for (int view = 0; view < trainer->data->views; view++) {
        learned.networks[view] = cg_trainer_network(trainer, view);
        /* The model is built beside the trainer, which makes this the peak of a run's memory. */
        const cg_encoder *encoder = &trainer->views[view].encoder;
        cg_mlp_pass_vacate(&encoder->pass[CORREGEN_ONLINE], &encoder->mlp, trainer->max_batch,
                           &trainer->arena);
    }
    return cg_model_build(&learned, &trainer->arena, results, model);
}

static corregen_status train_and_finish(const corregen_data *data,
                                        const corregen_settings *settings,
                                        const corregen_allocator *allocator,
                                        const corregen_results *results, corregen_model **model)
{
    corregen_trainer *trainer = NULL;
    CG_TRY(corregen_trainer_create_auto(settings, data, NULL, allocator, &trainer));
    corregen_status status = corregen_trainer_run(trainer);
    if (status == CORREGEN_OK)
        status = corregen_trainer_finish(trainer, results, model);
    corregen_trainer_free(trainer);
    return status;
}

corregen_status corregen_fit_data(const corregen_data *data, int32_t clusters,
                                  const corregen_settings *settings,
                                  const corregen_allocator *allocator,
                                  const corregen_results *results, corregen_model **model)
{
    if (model)
        *model = NULL;
    corregen_settings chosen = cg_settings_snapshot(settings);
    CG_TRY(cg_check_count(clusters, 0, CORREGEN_MAX_CLUSTERS, "clusters"));
    if (clusters > 0)
        CG_TRY(corregen_settings_set_number(&chosen, "clusters", clusters));
    corregen_results checked = {0}; /* now, and not after the training */
    if (results)
        CG_TRY(CG_IMPORT(&checked, results));
    CG_TRY(cg_check_joint_graph(&checked));
    return train_and_finish(data, &chosen, allocator, results, model);
}

corregen_status corregen_fit(const corregen_matrix *const *views, int32_t view_count,
                             int32_t clusters, const corregen_settings *settings,
                             const corregen_allocator *allocator, const corregen_results *results,
                             corregen_model **model)
{
    if (model)
        *model = NULL;
    corregen_data *data = NULL;
    CG_TRY(corregen_data_create(views, view_count, allocator, &data));
    const corregen_status status =
        corregen_fit_data(data, clusters, settings, allocator, results, model);
    corregen_data_free(data);
    return status;
}
