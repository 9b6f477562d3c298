#include "trainer/group.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

static corregen_status average(const corregen_trainer *trainer, float *values, int64_t count)
{
    const corregen_group *group = &trainer->data->group;
    CG_TRY(cg_group_sum(group, values, count, CORREGEN_FLOAT32));
    trainer->device.kernels->scale(values, values, 1 / (float)group->ranks, count);
    return CORREGEN_OK;
}

/* The sum carries a NaN to every process, so that all of them give the step up together. */
corregen_status cg_share_loss(const corregen_trainer *trainer, double *loss)
{
    const corregen_group *group = &trainer->data->group;
    *loss = 0;
    for (int view = 0; view < trainer->data->views; view++)
        *loss += trainer->views[view].loss / group->ranks;
    CG_TRY(cg_group_sum(group, loss, 1, CORREGEN_FLOAT64));
    if (!isfinite(*loss))
        return CG_FAIL(CORREGEN_ERROR_NUMERIC,
                       "the loss or its gradient is not finite in step %lld",
                       (long long)trainer->position.step);
    return CORREGEN_OK;
}

corregen_status cg_share_gradients(const corregen_trainer *trainer)
{
    if (trainer->data->group.ranks == 1)
        return CORREGEN_OK;
    for (const cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++) {
        CG_TRY(average(trainer, v->predictor.gradient, v->predictor.count));
        if (!v->hosts_encoder)
            CG_TRY(average(trainer, v->encoder.online.gradient, v->encoder.online.count));
    }
    return CORREGEN_OK;
}

/* Running statistics are linear in the batches' own, so averaging them late loses nothing. */
corregen_status cg_share_statistics(corregen_trainer *trainer)
{
    for (int i = 0; trainer->data->group.ranks > 1 && i < trainer->data->views * CG_ROLES; i++) {
        const cg_view_state *v = &trainer->views[i / CG_ROLES];
        if (v->hosts_encoder)
            continue;
        const int64_t count = v->encoder.mlp.statistic_count;
        float *copy = v->encoder.pass[i % CG_ROLES].statistics;
        cg_copy(copy, v->encoder.running[i % CG_ROLES], count);
        CG_TRY(average(trainer, copy, count));
        cg_copy(v->encoder.running[i % CG_ROLES], copy, count);
    }
    return CORREGEN_OK;
}
