#include "trainer/state.h"

#include "core/error.h"

corregen_status cg_trainer_check_between_steps(const corregen_trainer *trainer, const char *action)
{
    CG_REQUIRE(trainer);
    if (trainer->phase != CG_BETWEEN_STEPS)
        return CG_FAIL(CORREGEN_ERROR_STATE,
                       "cannot %s in the middle of a step; finish it with the M-step", action);
    return CORREGEN_OK;
}

corregen_status cg_trainer_check_view(const corregen_trainer *trainer, int32_t view)
{
    CG_REQUIRE(trainer);
    if (view < 0 || view >= trainer->data->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no view %d; there are %d", view,
                       trainer->data->views);
    return CORREGEN_OK;
}

cg_network cg_trainer_network(const corregen_trainer *trainer, int view)
{
    const cg_view_state *v = &trainer->views[view];
    return (cg_network){.hosts = v->hosts_encoder,
                        .ops = v->ops,
                        .inputs = cg_transform_outputs(v->transform),
                        .dimensions = cg_trainer_values(trainer)->embedding,
                        .max_host_rows = cg_trainer_values(trainer)->batch_size,
                        .mlp = v->encoder.mlp,
                        .parameters = v->encoder.target,
                        .statistics = v->encoder.running[CORREGEN_TARGET],
                        .predictor = v->predictor.values};
}

void cg_for_each_view(const corregen_trainer *trainer, cg_task *task, void *context)
{
    const bool side_by_side = trainer->view_device.threads == 1;
    cg_parallel_tasks(side_by_side ? trainer->device.threads : 1, trainer->data->views, task,
                      context);
}

cg_random cg_step_stream(const corregen_trainer *trainer, cg_purpose purpose, int64_t view)
{
    const cg_random step = cg_random_stream((uint64_t)cg_trainer_values(trainer)->seed, purpose,
                                            trainer->position.step);
    return cg_random_branch(step, (int64_t)trainer->data->group.rank * CORREGEN_MAX_VIEWS + view);
}
