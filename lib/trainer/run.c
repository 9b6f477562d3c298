/* The loop over steps and epochs. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "trainer/batch.h"
#include "trainer/group.h"
#include "trainer/guide.h"
#include "trainer/schedule.h"
#include "trainer/step.h"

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
                               .steps = epochs * cg_steps_per_epoch(trainer),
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
        CG_TRY(cg_report_steps(trainer));
    }
    return CORREGEN_OK;
}
