#include "trainer/guide.h"

#include "core/error.h"
#include "core/numbers.h"
#include "trainer/batch.h"

enum {
    MOST_FITTED_ROWS = 16384,
    COMPONENTS_WITHOUT_COUNT = 16 /* while the cluster count is still to be chosen */
};

void cg_guide_allocate(corregen_trainer *trainer)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    if (settings->marginals != CG_MARGINALS_GMM || settings->posterior != CG_POSTERIOR_TRANSPORT ||
        trainer->callbacks.marginals || !trainer->data->presence)
        return;
    cg_arena *arena = &trainer->arena;
    trainer->gmm_rows = cg_min(trainer->epoch_rows, MOST_FITTED_ROWS);
    const int64_t components = cg_min(
        settings->clusters > 0 ? settings->clusters : COMPONENTS_WITHOUT_COUNT, trainer->gmm_rows);
    cg_gmm_allocate(&trainer->gmm, &trainer->device, settings, components, trainer->gmm_rows,
                    settings->embedding, arena);
    trainer->gmm_points = CG_NEW_TABLE(arena, float, trainer->gmm_rows, settings->embedding);
    trainer->guided_rows = CG_NEW(arena, int64_t, trainer->epoch_rows);
    trainer->fresh_weights = CG_NEW_TABLE(arena, float, trainer->data->views, trainer->epoch_rows);
}

/* Fills gmm_points with unit(g(f'(x))) of the rows. */
static corregen_status predict_rows(corregen_trainer *trainer, int view, const int64_t *rows,
                                    int64_t count)
{
    cg_view_state *v = &trainer->views[view];
    const cg_network network = cg_trainer_network(trainer, view);
    const cg_network_scratch scratch = {&v->encoder.pass[CORREGEN_TARGET], v->hidden};
    for (int64_t first = 0; first < count; first += trainer->max_batch) {
        const int64_t size = cg_min(trainer->max_batch, count - first);
        CG_TRY(cg_fetch_rows(trainer, view, rows + first, size));
        CG_TRY(cg_network_embed(&trainer->device, &network, &scratch, v->target_input, size,
                                v->z.raw, trainer->gmm_points + first * network.dimensions));
    }
    return CORREGEN_OK;
}

/* The epoch's rows that have the view; none if they are too few to fit a mixture to. */
static int64_t list_guided_rows(const corregen_trainer *trainer, int view)
{
    const int64_t count = cg_data_keep_present(trainer->data, view, trainer->order,
                                               trainer->epoch_rows, trainer->guided_rows);
    return count < trainer->gmm.components ? 0 : count;
}

/* The rows are in random order, so the first of them are a fair sample to fit the mixture to. */
static corregen_status weigh_view(corregen_trainer *trainer, int view, float *fresh)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    const int64_t count = list_guided_rows(trainer, view);
    for (int64_t first = 0; first < count; first += trainer->gmm_rows) {
        const cg_points points = {trainer->gmm_points, cg_min(trainer->gmm_rows, count - first),
                                  settings->embedding};
        CG_TRY(predict_rows(trainer, view, trainer->guided_rows + first, points.rows));
        if (first == 0) {
            const cg_random epoch =
                cg_random_stream((uint64_t)settings->seed, CG_RANDOM_GMM, trainer->position.epoch);
            corregen_gmm_report report;
            cg_gmm_reset(&trainer->gmm);
            cg_gmm_seed_means(&trainer->gmm, &points, cg_random_branch(epoch, view));
            CG_TRY(cg_gmm_fit(&trainer->gmm, &points, &report));
        }
        cg_gmm_predict(&trainer->gmm, &points, NULL, fresh + first);
    }
    return CORREGEN_OK;
}

static void store_weights(corregen_trainer *trainer, int view, const float *fresh)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    const int64_t count = list_guided_rows(trainer, view);
    float *stored = trainer->views[view].weights;
    if (trainer->position.epoch > settings->guide_epoch) {
        for (int64_t i = 0; i < count; i++)
            stored[trainer->guided_rows[i]] =
                cg_moved_weight(settings, stored[trainer->guided_rows[i]], fresh[i]);
    } else if (count > 0) {
        cg_fill(stored, trainer->data->rows, cg_mean_weight(fresh, count));
    }
}

corregen_status cg_guide_refit(corregen_trainer *trainer)
{
    if (!trainer->gmm_points || trainer->position.epoch < cg_trainer_values(trainer)->guide_epoch)
        return CORREGEN_OK;
    /* All views first, so that a failure stores nothing and the call can be repeated. */
    for (int view = 0; view < trainer->data->views; view++)
        CG_TRY(weigh_view(trainer, view, trainer->fresh_weights + view * trainer->epoch_rows));
    for (int view = 0; view < trainer->data->views; view++)
        store_weights(trainer, view, trainer->fresh_weights + view * trainer->epoch_rows);
    return CORREGEN_OK;
}

corregen_status cg_weigh_batches(corregen_trainer *trainer)
{
    const corregen_callbacks *host = &trainer->callbacks;
    for (int view = 0; view < trainer->data->views; view++) {
        const cg_view_state *v = &trainer->views[view];
        for (int64_t i = 0; i < v->count; i++)
            v->mass[i] = v->weights[v->rows[i]];
        if (host->marginals && v->count > 0)
            CG_TRY(cg_callback_result(host->marginals(host->user, view, v->rows, v->count, v->mass),
                                      "marginals"));
        CG_TRY(cg_check_weights(v->mass, v->count, "the marginals"));
        cg_normalize_mass(v->mass, v->count);
    }
    return CORREGEN_OK;
}

corregen_status corregen_trainer_get_weights(const corregen_trainer *trainer, int32_t view,
                                             float *weights)
{
    CG_TRY(cg_trainer_check_view(trainer, view));
    CG_REQUIRE(weights);
    cg_copy(weights, trainer->views[view].weights, trainer->data->rows);
    return CORREGEN_OK;
}

corregen_status corregen_trainer_set_weights(corregen_trainer *trainer, int32_t view,
                                             const float *weights)
{
    CG_TRY(cg_trainer_check_view(trainer, view));
    CG_REQUIRE(weights);
    CG_TRY(cg_check_weights(weights, trainer->data->rows, "the weights"));
    cg_copy(trainer->views[view].weights, weights, trainer->data->rows);
    return CORREGEN_OK;
}
