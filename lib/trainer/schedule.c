/* Epochs: which rows each step takes, at what rate, and the loop over them. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "trainer/trainer.h"

#include <math.h>

void cg_shuffle_epoch(corregen_trainer *trainer)
{
    const cg_random epoch = cg_random_stream((uint64_t)cg_trainer_values(trainer)->seed,
                                             CG_RANDOM_SHUFFLE, trainer->position.epoch);
    cg_random random = cg_random_branch(epoch, trainer->data->group.rank);
    cg_random_order(&random, trainer->order, trainer->data->rows, trainer->epoch_rows);
}

/* A last batch under half the size is skipped. */
static int64_t steps_per_epoch(const corregen_trainer *trainer)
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
    const bool more = trainer->position.step_in_epoch < steps_per_epoch(trainer);
    const int64_t first = more ? trainer->position.step_in_epoch * trainer->max_batch : 0;
    *rows = trainer->order + first;
    *count = more ? cg_min(trainer->max_batch, trainer->epoch_rows - first) : 0;
    return CORREGEN_OK;
}

corregen_status corregen_trainer_end_epoch(corregen_trainer *trainer)
{
    CG_TRY(cg_trainer_check_between_steps(trainer, "end the epoch"));
    CG_TRY(cg_share_statistics(trainer));
    CG_TRY(cg_guide_refit(trainer));
    cg_position *position = &trainer->position;
    position->epoch_loss = position->epoch_loss_sum / (double)cg_max(position->step_in_epoch, 1);
    position->epoch_loss_sum = 0;
    position->step_in_epoch = 0;
    position->epoch++;
    cg_shuffle_epoch(trainer);
    return CORREGEN_OK;
}

static corregen_progress progress_of(const corregen_trainer *trainer)
{
    const cg_position *position = &trainer->position;
    const int64_t epochs = cg_trainer_values(trainer)->epochs;
    return (corregen_progress){.size = sizeof(corregen_progress),
                               .epoch = position->epoch,
                               .epochs = epochs,
                               .step = position->step,
                               .steps = epochs * steps_per_epoch(trainer),
                               .loss = position->loss,
                               .epoch_loss = position->epoch_loss,
                               .learning_rate = position->rate,
                               .warming_up = (int32_t)position->warming_up,
                               .epoch_ended = position->epoch > 0 && position->step_in_epoch == 0};
}

corregen_status corregen_trainer_progress(const corregen_trainer *trainer,
                                          corregen_progress *progress)
{
    CG_REQUIRE(trainer);
    const corregen_progress now = progress_of(trainer);
    return CG_EXPORT(progress, &now);
}

/* The next step, or the end of the epoch if it has none left. */
static corregen_status advance(corregen_trainer *trainer)
{
    const int64_t *rows = NULL;
    int64_t count = 0;
    CG_TRY(corregen_trainer_next_rows(trainer, &rows, &count));
    if (count == 0)
        return corregen_trainer_end_epoch(trainer);
    CG_TRY(cg_fetch_batches(trainer, rows, count));
    CG_TRY(cg_e_step(trainer));
    return corregen_trainer_m_step(trainer, NULL);
}

corregen_status corregen_trainer_run(corregen_trainer *trainer)
{
    CG_TRY(cg_trainer_check_between_steps(trainer, "run"));
    CG_TRY(cg_data_check_readable(trainer->data));
    const corregen_callbacks *callbacks = &trainer->callbacks;
    while (trainer->position.epoch < cg_trainer_values(trainer)->epochs) {
        CG_TRY(advance(trainer));
        const corregen_progress now = progress_of(trainer);
        if (callbacks->progress)
            CG_TRY(cg_callback_result(callbacks->progress(callbacks->user, trainer, &now),
                                      "progress"));
    }
    return CORREGEN_OK;
}
