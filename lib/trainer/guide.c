#include "trainer/guide.h"

#include "core/error.h"
#include "core/numbers.h"
#include "trainer/batch.h"
#include "trainer/schedule.h"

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
    const int64_t rows = trainer->mixture_rows = cg_min(trainer->epoch_rows, MOST_FITTED_ROWS);
    const int64_t components =
        cg_min(settings->clusters > 0 ? settings->clusters : COMPONENTS_WITHOUT_COUNT, rows);
    for (int view = 0; view < trainer->data->views; view++) {
        cg_guide *guide = &trainer->views[view].guide;
        cg_gmm_allocate(&guide->gmm, &trainer->view_device, settings, components, rows,
                        settings->embedding, arena);
        guide->rows = CG_NEW(arena, int64_t, trainer->epoch_rows);
        guide->points = CG_NEW_TABLE(arena, float, rows, settings->embedding);
        guide->weights = CG_NEW(arena, float, trainer->epoch_rows);
    }
}

/* Places `first` to before `end` in each view's list of rows. */
typedef struct run {
    corregen_trainer *trainer;
    int64_t first;
    int64_t end;
} run;

static int64_t run_length(const run *r, const cg_guide *guide)
{
    return cg_max(0, cg_min(r->end, guide->count) - r->first);
}

/* The message of a failure on another thread is lost, and the only failure is an overflow. */
static corregen_status for_each_guide(run *r, cg_task *task)
{
    const corregen_trainer *trainer = r->trainer;
    CG_TRY(cg_report_steps(trainer));
    cg_for_each_view(trainer, task, r);
    for (int view = 0; view < trainer->data->views; view++)
        if (trainer->views[view].guide.status != CORREGEN_OK)
            return CG_FAIL(CORREGEN_ERROR_NUMERIC, "the mixture of view %d is not finite", view);
    return CORREGEN_OK;
}

/* From the fetched rows to their points, unit(g(f'(x))). */
static corregen_status embed_batch(const run *batch, int view)
{
    const corregen_trainer *trainer = batch->trainer;
    cg_view_state *v = &trainer->views[view];
    const cg_network network = cg_trainer_network(trainer, view);
    const cg_network_scratch scratch = {&v->encoder.pass[CORREGEN_TARGET], v->hidden};
    float *points = v->guide.points + batch->first % trainer->mixture_rows * network.dimensions;
    return cg_network_embed(&trainer->view_device, &network, &scratch, v->target_input,
                            run_length(batch, &v->guide), v->z.raw, points);
}

static void embed_built_in(void *context, int64_t view, int worker)
{
    (void)worker;
    const run *batch = context;
    cg_view_state *v = &batch->trainer->views[view];
    if (!v->hosts_encoder)
        v->guide.status = embed_batch(batch, (int)view);
}

static corregen_status embed_run(const run *r)
{
    corregen_trainer *trainer = r->trainer;
    for (int64_t first = r->first; first < r->end; first += trainer->max_batch) {
        run batch = {trainer, first, cg_min(first + trainer->max_batch, r->end)};
        for (int view = 0; view < trainer->data->views; view++) {
            const cg_guide *guide = &trainer->views[view].guide;
            CG_TRY(cg_fetch_rows(trainer, view, guide->rows + first, run_length(&batch, guide)));
            if (trainer->views[view].hosts_encoder)
                CG_TRY(embed_batch(&batch, view));
        }
        CG_TRY(for_each_guide(&batch, embed_built_in));
    }
    return CORREGEN_OK;
}

static cg_points points_of(const run *r, const cg_guide *guide)
{
    return (cg_points){guide->points, run_length(r, guide), guide->gmm.columns};
}

static void begin_fit(void *context, int64_t view, int worker)
{
    (void)worker;
    const run *r = context;
    cg_guide *guide = &r->trainer->views[view].guide;
    const cg_points points = points_of(r, guide);
    if (points.rows == 0)
        return;
    const cg_random epoch = cg_random_stream((uint64_t)cg_trainer_values(r->trainer)->seed,
                                             CG_RANDOM_GMM, r->trainer->position.epoch);
    cg_gmm_reset(&guide->gmm);
    cg_gmm_seed_means(&guide->gmm, &points, cg_random_branch(epoch, view));
    cg_gmm_begin_fit(&guide->gmm);
}

static bool wants_round(const cg_guide *guide)
{
    return guide->count > 0 && cg_gmm_wants_round(&guide->gmm);
}

static void run_round(void *context, int64_t view, int worker)
{
    (void)worker;
    const run *r = context;
    cg_guide *guide = &r->trainer->views[view].guide;
    const cg_points points = points_of(r, guide);
    if (wants_round(guide))
        guide->status = cg_gmm_run_round(&guide->gmm, &points);
}

/* Round by round, so that the watcher can stop a fit of many components. */
static corregen_status fit_mixtures(run *r)
{
    CG_TRY(for_each_guide(r, begin_fit));
    for (int view = 0; view < r->trainer->data->views; view++)
        while (wants_round(&r->trainer->views[view].guide))
            CG_TRY(for_each_guide(r, run_round));
    return CORREGEN_OK;
}

static void weigh_run(void *context, int64_t view, int worker)
{
    (void)worker;
    const run *r = context;
    cg_guide *guide = &r->trainer->views[view].guide;
    const cg_points points = points_of(r, guide);
    if (points.rows > 0 && r->first == 0)
        cg_gmm_end_fit(&guide->gmm, &points, guide->weights);
    else if (points.rows > 0)
        cg_gmm_predict(&guide->gmm, &points, NULL, guide->weights + r->first);
}

static void store_weights(const corregen_trainer *trainer, const cg_guide *guide, float *stored)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    if (trainer->position.epoch > settings->guide_epoch) {
        for (int64_t i = 0; i < guide->count; i++)
            stored[guide->rows[i]] =
                cg_moved_weight(settings, stored[guide->rows[i]], guide->weights[i]);
    } else if (guide->count > 0) {
        cg_fill(stored, trainer->data->rows, cg_mean_weight(guide->weights, guide->count));
    }
}

corregen_status cg_guide_refit(corregen_trainer *trainer)
{
    if (trainer->mixture_rows == 0 ||
        trainer->position.epoch < cg_trainer_values(trainer)->guide_epoch)
        return CORREGEN_OK;
    for (int view = 0; view < trainer->data->views; view++) {
        cg_guide *guide = &trainer->views[view].guide;
        const int64_t present = cg_data_keep_present(trainer->data, view, trainer->order,
                                                     trainer->epoch_rows, guide->rows);
        guide->count = present < guide->gmm.components ? 0 : present;
        guide->status = CORREGEN_OK;
    }
    for (int64_t first = 0; first < trainer->epoch_rows; first += trainer->mixture_rows) {
        run r = {trainer, first, cg_min(first + trainer->mixture_rows, trainer->epoch_rows)};
        CG_TRY(embed_run(&r));
        if (first == 0) /* the rows are shuffled, so the first run is a fair sample */
            CG_TRY(fit_mixtures(&r));
        CG_TRY(for_each_guide(&r, weigh_run));
    }
    /* Only now, so that a failure stores nothing and the call can be repeated. */
    for (cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++)
        store_weights(trainer, &v->guide, v->weights);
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
