#include "trainer/batch.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/mask.h"

#include <inttypes.h>

enum {
    MOST_PREPARED_CELLS = 1 << 23
};

/* Projecting a wide row costs more than a step spends on it, so small sets are projected once. */
static corregen_status prepare_all_rows(corregen_trainer *trainer, int view)
{
    const corregen_data *data = trainer->data;
    cg_view_state *v = &trainer->views[view];
    const int64_t components = v->transform->components;
    if (!data->in_memory || components == 0 || data->rows * components > MOST_PREPARED_CELLS)
        return CORREGEN_OK;
    v->prepared = CG_NEW_TABLE(&trainer->arena, float, data->rows, components);
    CG_TRY(cg_arena_status(&trainer->arena));
    for (int64_t first = 0; first < data->rows; first += CG_READ_ROWS) {
        CG_TRY(cg_progress(&trainer->device, first, data->rows));
        int64_t places[CG_READ_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read_run(data, view, first, cg_min(CG_READ_ROWS, data->rows - first), places,
                                &rows));
        cg_transform_rows(&trainer->device, v->transform, &rows, &trainer->row_scratch,
                          v->prepared + first * components);
    }
    return CORREGEN_OK;
}

corregen_status cg_batch_allocate(corregen_trainer *trainer, int view)
{
    cg_arena *arena = &trainer->arena;
    cg_view_state *v = &trainer->views[view];
    const int64_t rows = trainer->max_batch;
    v->rows = CG_NEW(arena, int64_t, rows);
    v->online_input = CG_NEW_TABLE(arena, float, rows, cg_transform_outputs(v->transform));
    v->target_input = CG_NEW_TABLE(arena, float, rows, cg_transform_outputs(v->transform));
    v->mass = CG_NEW(arena, float, rows);
    CG_TRY(cg_arena_status(arena));
    return prepare_all_rows(trainer, view);
}

corregen_status cg_fetch_rows(corregen_trainer *trainer, int view, const int64_t *rows,
                              int64_t count)
{
    const cg_view_state *v = &trainer->views[view];
    if (v->prepared) {
        const int64_t width = v->transform->components;
        for (int64_t i = 0; i < count; i++)
            cg_copy(v->target_input + i * width, v->prepared + rows[i] * width, width);
        return CORREGEN_OK;
    }
    cg_rows raw;
    CG_TRY(cg_data_read(trainer->data, view, rows, count, trainer->places, &raw));
    cg_transform_rows(&trainer->device, v->transform, &raw, &trainer->row_scratch, v->target_input);
    return CORREGEN_OK;
}

/* Batch norm needs two rows. */
static int64_t usable(int64_t count)
{
    return count < 2 ? 0 : count;
}

static void feed_both_networks(const cg_view_state *v)
{
    cg_copy(v->online_input, v->target_input, v->count * cg_transform_outputs(v->transform));
}

static void drop_pending_step(corregen_trainer *trainer)
{
    trainer->phase = CG_BETWEEN_STEPS;
    trainer->has_posteriors = false;
}

static int64_t partner_of(const cg_view_state *v, int64_t row)
{
    return v->partners ? v->partners[row] : row;
}

corregen_status cg_fetch_batches(corregen_trainer *trainer, const int64_t *rows, int64_t count)
{
    drop_pending_step(trainer);
    for (int view = 0; view < trainer->data->views; view++) {
        cg_view_state *v = &trainer->views[view];
        for (int64_t i = 0; i < count; i++)
            v->rows[i] = partner_of(v, rows[i]);
        v->count = usable(cg_data_keep_present(trainer->data, view, v->rows, count, v->rows));
        CG_TRY(cg_fetch_rows(trainer, view, v->rows, v->count));
        feed_both_networks(v);
    }
    return CORREGEN_OK;
}

corregen_status corregen_trainer_partners(const corregen_trainer *trainer, int32_t view,
                                          const int64_t *rows, int64_t count, int64_t *partners)
{
    CG_TRY(cg_trainer_check_view(trainer, view));
    CG_REQUIRE(rows);
    CG_REQUIRE(partners);
    for (int64_t i = 0; i < count; i++) {
        if (rows[i] < 0 || rows[i] >= trainer->data->rows)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the data has no row %lld", (long long)rows[i]);
        partners[i] = partner_of(&trainer->views[view], rows[i]);
    }
    return CORREGEN_OK;
}

static corregen_status check_row_numbers(const corregen_trainer *trainer, int view,
                                         const int64_t *rows, int64_t count)
{
    if (count == 1)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "the batch of view %d has one row; training needs at least two", view);
    if (count > 0 && !rows)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the batch of view %d has no row numbers", view);
    for (int64_t i = 0; i < count; i++)
        if (rows[i] < 0 || rows[i] >= trainer->data->rows)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "the batch of view %d names row %" PRId64 ", but the data has %" PRId64
                           " rows",
                           view, rows[i], trainer->data->rows);
    return CORREGEN_OK;
}

static corregen_status take_batch(corregen_trainer *trainer, int view, const corregen_batch *hosts)
{
    cg_view_state *v = &trainer->views[view];
    corregen_batch batch;
    cg_rows online = {0};
    CG_TRY(cg_import(&batch, sizeof batch, hosts, "a view's batch"));
    CG_TRY(cg_matrix_import_shaped(&online.matrix, batch.features, "a batch's features", 0,
                                   trainer->max_batch, v->transform->inputs));
    const int64_t given = online.matrix.rows;
    CG_TRY(check_row_numbers(trainer, view, batch.rows, given));
    CG_TRY(cg_rows_check(&online, view, batch.rows, trainer->places));
    cg_mask_rows(cg_trainer_values(trainer), view, &online, trainer->places);
    cg_rows target = online;
    if (batch.target_features) {
        CG_TRY(cg_matrix_import_shaped(&target.matrix, batch.target_features,
                                       "a batch's target features", given, given,
                                       v->transform->inputs));
        CG_TRY(cg_rows_check(&target, view, batch.rows, trainer->target_places));
        cg_mask_rows(cg_trainer_values(trainer), view, &target, trainer->target_places);
    }

    int64_t kept = 0;
    for (int64_t i = 0; i < given; i++) {
        if (online.places[i] >= 0 && target.places[i] >= 0) {
            trainer->places[kept] = i;
            v->rows[kept++] = batch.rows[i];
        }
    }
    target.places = online.places;
    target.data = online.data = trainer->data;
    target.numbers = online.numbers = v->rows;
    v->count = online.count = target.count = usable(kept);
    cg_transform_rows(&trainer->device, v->transform, &target, &trainer->row_scratch,
                      v->target_input);
    if (batch.target_features)
        cg_transform_rows(&trainer->device, v->transform, &online, &trainer->row_scratch,
                          v->online_input);
    else
        feed_both_networks(v);
    return CORREGEN_OK;
}

corregen_status cg_take_batches(corregen_trainer *trainer, const corregen_batch *const *batches)
{
    CG_REQUIRE(batches);
    drop_pending_step(trainer);
    for (int view = 0; view < trainer->data->views; view++)
        CG_TRY(take_batch(trainer, view, batches[view]));
    return CORREGEN_OK;
}
