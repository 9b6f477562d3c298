/* What a host can read of a trainer. */
#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/mask.h"
#include "encoder/predictor.h"
#include "trainer/problems.h"

const corregen_settings *corregen_trainer_settings(const corregen_trainer *trainer)
{
    return trainer ? &trainer->settings : NULL;
}

corregen_status corregen_trainer_posterior(corregen_trainer *trainer, int32_t query_view,
                                           int32_t key_view, corregen_posterior *posterior)
{
    CG_TRY(cg_trainer_check_view(trainer, query_view));
    CG_TRY(cg_trainer_check_view(trainer, key_view));
    if (!trainer->has_posteriors)
        return CG_FAIL(CORREGEN_ERROR_STATE, "there is no posterior before an E-step");
    const corregen_posterior shown = cg_shown_posterior(trainer, query_view, key_view);
    return CG_EXPORT(posterior, &shown);
}

static cg_tensor_search find_tensor(const corregen_trainer *trainer, const char *name,
                                    int32_t index)
{
    cg_tensor_search search = {.name = name, .index = index};
    for (int view = 0; view < trainer->data->views; view++) {
        const cg_view_state *v = &trainer->views[view];
        if (!v->hosts_encoder)
            cg_encoder_offer_tensors(&v->encoder, view, &search);
        cg_predictor_offer_tensors(cg_trainer_values(trainer)->embedding, &v->predictor, view,
                                   &search);
    }
    return search;
}

corregen_status corregen_trainer_tensor(corregen_trainer *trainer, const char *name,
                                        corregen_tensor *tensor)
{
    CG_REQUIRE(trainer);
    CG_REQUIRE(name);
    const cg_tensor_search search = find_tensor(trainer, name, 0);
    return cg_tensor_result(&search, tensor);
}

int32_t corregen_trainer_tensor_count(const corregen_trainer *trainer)
{
    return trainer ? find_tensor(trainer, NULL, 0).offered : 0;
}

corregen_status corregen_trainer_tensor_at(corregen_trainer *trainer, int32_t index,
                                           corregen_tensor *tensor)
{
    CG_REQUIRE(trainer);
    const cg_tensor_search search = find_tensor(trainer, NULL, index);
    return cg_tensor_result(&search, tensor);
}

static void copy_present(const cg_rows *rows, const float *values, int64_t width, float *out)
{
    for (int64_t i = 0; i < rows->count; i++) {
        if (rows->places[i] < 0)
            cg_zero(out + i * width, width);
        else
            cg_copy(out + i * width, values + i * width, width);
    }
}

corregen_status corregen_trainer_embed(corregen_trainer *trainer, int32_t view,
                                       const corregen_matrix *features, float *embedding,
                                       float *prediction)
{
    CG_TRY(cg_trainer_check_view(trainer, view));
    CG_TRY(cg_trainer_check_between_steps(trainer, "embed"));
    cg_view_state *v = &trainer->views[view];
    const cg_network network = cg_trainer_network(trainer, view);
    const cg_network_scratch scratch = {&v->encoder.pass[CORREGEN_TARGET], v->hidden};
    cg_rows rows = {.places = trainer->places};
    CG_TRY(cg_matrix_import_shaped(&rows.matrix, features, "the features", 0, CORREGEN_MAX_ROWS,
                                   v->transform->inputs));
    for (int64_t first = 0; first < rows.matrix.rows; first += trainer->max_batch) {
        rows.count = cg_min(trainer->max_batch, rows.matrix.rows - first);
        for (int64_t i = 0; i < rows.count; i++) {
            cg_row_summary summary;
            CG_TRY(
                cg_matrix_check_row(&rows.matrix, first + i, "the features", first + i, &summary));
            trainer->places[i] = summary.present ? first + i : -1;
        }
        cg_mask_rows(cg_trainer_values(trainer), view, &rows, trainer->places);
        cg_transform_rows(&trainer->device, v->transform, &rows, &trainer->row_scratch,
                          v->target_input);
        CG_TRY(cg_network_embed(&trainer->device, &network, &scratch, v->target_input, rows.count,
                                v->z.raw, v->p.raw));
        if (embedding)
            copy_present(&rows, v->z.raw, network.dimensions,
                         embedding + first * network.dimensions);
        if (prediction)
            copy_present(&rows, v->p.raw, network.dimensions,
                         prediction + first * network.dimensions);
    }
    return CORREGEN_OK;
}
