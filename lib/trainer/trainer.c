#include "trainer/trainer.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "trainer/batch.h"
#include "trainer/guide.h"
#include "trainer/networks.h"
#include "trainer/problems.h"
#include "trainer/schedule.h"
#include "trainer/trust.h"

/* Views run side by side if that keeps this share of the threads busy. */
#define LEAST_BUSY_SHARE 0.75

corregen_status cg_trainer_begin(corregen_trainer *trainer, const corregen_callbacks *callbacks)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    const corregen_data *data = trainer->data = trainer->survey.data;
    CG_TRY(cg_settings_check_views(settings, data->views));
    CG_TRY(cg_check_clusters(settings, data));
    if (data->smallest_shard < 2)
        return CG_FAIL(CORREGEN_ERROR_DATA, "training needs at least two rows");
    trainer->max_batch = cg_min(settings->batch_size, data->smallest_shard);
    trainer->epoch_rows =
        settings->epoch_rows > 0
            ? cg_min(cg_max(settings->epoch_rows, trainer->max_batch), data->smallest_shard)
            : data->smallest_shard;
    trainer->partners = settings->partner_views > 0
                            ? (int)cg_min(settings->partner_views, data->views - 1)
                            : data->views - 1;
    trainer->position = (cg_position){.warmup_override = -1, .rate_override = -1};

    /* One view a thread needs five barriers a step; cutting each product needs dozens. */
    CG_TRY(cg_device_init(&trainer->device, settings));
    const int64_t turns = cg_divide_up(data->views, trainer->device.threads);
    const bool side_by_side =
        data->views >= LEAST_BUSY_SHARE * (double)(turns * trainer->device.threads) &&
        !trainer->device.host_threads_blas;
    trainer->view_device = side_by_side ? cg_device_serial(&trainer->device) : trainer->device;

    trainer->views = CG_NEW(&trainer->arena, cg_view_state, data->views);
    cg_row_scratch_allocate(&trainer->row_scratch, trainer->device.threads, data, &trainer->arena);
    CG_TRY(cg_arena_status(&trainer->arena));
    if (callbacks)
        CG_TRY(CG_IMPORT(&trainer->callbacks, callbacks));
    for (int view = 0; view < data->views; view++) {
        cg_view_state *v = &trainer->views[view];
        v->transform = &trainer->survey.transforms[view];
        CG_TRY(cg_import_host_encoder(&trainer->callbacks, view, &v->ops, &v->hosts_encoder));
        if (v->hosts_encoder && !(v->ops.backward && v->ops.update && v->ops.momentum_update))
            return CG_FAIL(
                CORREGEN_ERROR_ARGUMENT,
                "the encoder of view %d needs backward, update and momentum_update to be trained",
                view);
    }
    trainer->callbacks.encoders = NULL; /* the host's array need not outlive the create */
    return CORREGEN_OK;
}

static corregen_status allocate_view(corregen_trainer *trainer, int view)
{
    cg_view_state *v = &trainer->views[view];
    CG_TRY(cg_networks_allocate(trainer, view));
    cg_problems_allocate(trainer, view);
    v->weights = CG_NEW(&trainer->arena, float, trainer->data->rows);
    CG_TRY(cg_batch_allocate(trainer, view));
    cg_fill(v->weights, trainer->data->rows, 1);
    return CORREGEN_OK;
}

corregen_status cg_trainer_allocate(corregen_trainer *trainer)
{
    for (int view = 0; view < trainer->data->views; view++)
        CG_TRY(allocate_view(trainer, view));
    trainer->order = CG_NEW(&trainer->arena, int64_t, trainer->data->rows);
    trainer->places = CG_NEW(&trainer->arena, int64_t, trainer->max_batch);
    trainer->target_places = CG_NEW(&trainer->arena, int64_t, trainer->max_batch);
    cg_guide_allocate(trainer);
    cg_trust_allocate(trainer);
    CG_TRY(cg_arena_status(&trainer->arena));
    cg_shuffle_epoch(trainer);
    return CORREGEN_OK;
}

corregen_status cg_trainer_set_up(corregen_trainer *trainer, const corregen_data *data,
                                  const corregen_callbacks *callbacks)
{
    CG_REQUIRE(data);
    if (!trainer->survey.data)
        CG_TRY(cg_survey_open(&trainer->survey, data, &trainer->settings.values, &trainer->arena));
    CG_TRY(cg_trainer_begin(trainer, callbacks));
    const cg_surveyor surveyor = {&trainer->device, cg_trainer_values(trainer), &trainer->arena};
    CG_TRY(cg_survey_preprocess(&trainer->survey, &surveyor));
    CG_TRY(cg_trainer_allocate(trainer));
    return cg_trust_measure(trainer, &surveyor);
}

corregen_status corregen_trainer_create(const corregen_settings *settings,
                                        const corregen_data *data,
                                        const corregen_callbacks *callbacks,
                                        const corregen_allocator *allocator,
                                        corregen_trainer **trainer)
{
    CG_CLEAR_OUTPUT(trainer);
    corregen_status status = CORREGEN_OK;
    corregen_trainer *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->settings = cg_settings_snapshot(settings);
    status = cg_trainer_set_up(made, data, callbacks);
    *trainer = cg_handle_keep(made, status);
    return status;
}

void corregen_trainer_free(corregen_trainer *trainer)
{
    if (trainer)
        cg_arena_free(&trainer->arena);
}
