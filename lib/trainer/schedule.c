#include "trainer/schedule.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

void cg_shuffle_epoch(corregen_trainer *trainer)
{
    const cg_random epoch = cg_random_stream((uint64_t)cg_trainer_values(trainer)->seed,
                                             CG_RANDOM_SHUFFLE, trainer->position.epoch);
    cg_random random = cg_random_branch(epoch, trainer->data->group.rank);
    cg_random_order(&random, trainer->order, trainer->data->rows, trainer->epoch_rows);
    cg_arena_vacate(&trainer->arena, trainer->order + trainer->epoch_rows,
                    (size_t)(trainer->data->rows - trainer->epoch_rows) * sizeof *trainer->order);
}

int64_t cg_steps_per_epoch(const corregen_trainer *trainer)
{
    const int64_t rest = trainer->epoch_rows % trainer->max_batch;
    return trainer->epoch_rows / trainer->max_batch + (rest >= 2 && 2 * rest >= trainer->max_batch);
}

double cg_scheduled_rate(const corregen_trainer *trainer)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    const cg_position *position = &trainer->position;
    if (position->rate_override >= 0)
        return position->rate_override;
    if (settings->ramp_epochs == 0)
        return settings->learning_rate;
    const int64_t batches = cg_divide_up(trainer->epoch_rows, trainer->max_batch);
    const double epochs =
        (double)position->epoch + (double)(position->step_in_epoch + 1) / (double)batches;
    return settings->learning_rate * fmin(1, epochs / (double)settings->ramp_epochs);
}

bool cg_is_warming_up(const corregen_trainer *trainer)
{
    const cg_position *position = &trainer->position;
    return position->warmup_override >= 0
               ? position->warmup_override > 0
               : position->epoch < cg_trainer_values(trainer)->warmup_epochs;
}

corregen_status corregen_trainer_set_rate(corregen_trainer *trainer, double rate)
{
    CG_REQUIRE(trainer);
    if (!(isfinite(rate) && rate <= CG_MAX_LEARNING_RATE))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the rate must be a number up to %g, not %g",
                       CG_MAX_LEARNING_RATE, rate);
    trainer->position.rate_override = rate;
    return CORREGEN_OK;
}

corregen_status corregen_trainer_set_warmup(corregen_trainer *trainer, int32_t warming_up)
{
    CG_REQUIRE(trainer);
    trainer->position.warmup_override = warming_up < 0 ? -1 : warming_up > 0;
    return CORREGEN_OK;
}

corregen_status corregen_trainer_next_rows(corregen_trainer *trainer, const int64_t **rows,
                                           int64_t *count)
{
    CG_REQUIRE(trainer);
    CG_REQUIRE(rows);
    CG_REQUIRE(count);
    const bool more = trainer->position.step_in_epoch < cg_steps_per_epoch(trainer);
    const int64_t first = more ? trainer->position.step_in_epoch * trainer->max_batch : 0;
    *rows = trainer->order + first;
    *count = more ? cg_min(trainer->max_batch, trainer->epoch_rows - first) : 0;
    return CORREGEN_OK;
}

void cg_count_step(cg_position *position, double loss, bool warming_up)
{
    position->warming_up = warming_up;
    position->loss = loss;
    position->epoch_loss_sum += loss;
    position->step_in_epoch++;
    position->step++;
}

corregen_status cg_report_steps(const corregen_trainer *trainer)
{
    const cg_device watched = cg_device_in_stage(&trainer->device, "train");
    const int64_t steps = cg_trainer_values(trainer)->epochs * cg_steps_per_epoch(trainer);
    return cg_progress(&watched, cg_min(trainer->position.step, steps), steps);
}
