#include "model/network.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "encoder/predictor.h"
#include "kernels/rows.h"
#include "storage/streams.h"

static corregen_status ask_host(const cg_network *network, const float *input, int64_t rows,
                                float *output)
{
    for (int64_t first = 0; first < rows; first += network->max_host_rows)
        CG_TRY(cg_callback_result(
            network->ops.forward(network->ops.user, CORREGEN_TARGET, CORREGEN_INFERENCE,
                                 input + first * network->inputs,
                                 cg_min(network->max_host_rows, rows - first), network->inputs,
                                 output + first * network->dimensions),
            "encoder's forward"));
    return CORREGEN_OK;
}

corregen_status cg_network_embed(const cg_device *device, const cg_network *network,
                                 const cg_network_scratch *scratch, const float *input,
                                 int64_t rows, float *t, float *p)
{
    const int64_t dimensions = network->dimensions;
    if (network->hosts)
        CG_TRY(ask_host(network, input, rows, t));
    else
        cg_mlp_forward(device, &network->mlp, network->parameters, network->statistics,
                       scratch->pass, input, rows, t);
    if (p)
        cg_predictor_forward(device, dimensions, network->predictor, t, rows, scratch->hidden, p);
    if (!cg_all_finite(device->kernels, t, rows * dimensions) ||
        (p && !cg_all_finite(device->kernels, p, rows * dimensions)))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "an encoder gave numbers that are not finite");
    cg_unit_rows(device->kernels, t, rows, dimensions, t, NULL);
    if (p)
        cg_unit_rows(device->kernels, p, rows, dimensions, p, NULL);
    return CORREGEN_OK;
}

corregen_status cg_import_host_encoder(const corregen_callbacks *callbacks, int view,
                                       corregen_encoder_ops *ops, bool *hosts)
{
    *hosts = callbacks->encoders && callbacks->encoders[view];
    if (!*hosts)
        return CORREGEN_OK;
    CG_TRY(cg_import(ops, sizeof *ops, callbacks->encoders[view], "an encoder's table"));
    if (!ops->forward)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the encoder of view %d has no forward", view);
    return CORREGEN_OK;
}

corregen_status cg_check_encoder_owner(int view, bool saved_by_host, bool given_by_host)
{
    if (saved_by_host == given_by_host)
        return CORREGEN_OK;
    return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                   "view %d was saved with %s encoder, and must be loaded with it", view,
                   saved_by_host ? "the host's own" : "the built-in");
}

corregen_status cg_host_encoder_save(const corregen_encoder_ops *ops, cg_arena *arena,
                                     cg_bytes *state)
{
    if (!ops->save)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the host's encoder has no save callback");
    cg_buffer buffer = {.arena = cg_arena_like(arena)};
    const corregen_writer writer = cg_buffer_writer(&buffer);
    corregen_status status = ops->save(ops->user, &writer);
    /* A failed write is the cause, whether or not the host passed it on. */
    status = buffer.arena.failed ? cg_arena_status(&buffer.arena)
                                 : cg_callback_result(status, "encoder's save");
    if (status == CORREGEN_OK && buffer.count > 0) {
        uint8_t *copy = CG_NEW(arena, uint8_t, (int64_t)buffer.count);
        status = cg_arena_status(arena);
        if (copy)
            *state = (cg_bytes){memcpy(copy, buffer.bytes, buffer.count), buffer.count};
    }
    return cg_arena_release(&buffer.arena, status);
}

corregen_status cg_host_encoder_load(const corregen_encoder_ops *ops, cg_bytes state)
{
    if (!ops->load)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the host's encoder has no load callback");
    const corregen_reader reader = cg_bytes_reader(&state);
    return cg_callback_result(ops->load(ops->user, &reader), "encoder's load");
}
