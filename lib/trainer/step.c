/* One step of EM, as docs/method.md gives it. Nothing is stored before the update, so a step that
 * fails leaves the networks as they were. */
#include "trainer/step.h"

#include "core/error.h"
#include "trainer/batch.h"
#include "trainer/group.h"
#include "trainer/guide.h"
#include "trainer/networks.h"
#include "trainer/problems.h"
#include "trainer/schedule.h"

corregen_status cg_e_step(corregen_trainer *trainer)
{
    CG_TRY(cg_weigh_batches(trainer));    /* the marginals a */
    CG_TRY(cg_networks_forward(trainer)); /* f' follows f; z = f(x), p = g(z), t = f'(x) */
    CG_TRY(cg_infer_posteriors(trainer)); /* Q, for z against t and for p against other views' t */
    trainer->pending_warming_up = cg_is_warming_up(trainer);
    trainer->has_posteriors = true;
    trainer->phase = CG_AFTER_E_STEP;
    return CORREGEN_OK;
}

static corregen_status backward(corregen_trainer *trainer)
{
    cg_differentiate_losses(trainer); /* L(query, key, Q), and its gradient at z and p */
    cg_networks_backward(trainer);
    CG_TRY(cg_share_loss(trainer, &trainer->pending_loss));
    CG_TRY(cg_host_encoders_backward(trainer));
    CG_TRY(cg_share_gradients(trainer));
    trainer->phase = CG_AFTER_BACKWARD;
    return CORREGEN_OK;
}

static corregen_status update(corregen_trainer *trainer)
{
    trainer->phase = CG_BETWEEN_STEPS;
    CG_TRY(cg_networks_update(trainer, cg_scheduled_rate(trainer))); /* Adam on f and g */
    cg_count_step(&trainer->position, trainer->pending_loss, trainer->pending_warming_up);
    return CORREGEN_OK;
}

/* ---- The host's ways in ---- */

corregen_status corregen_trainer_step(corregen_trainer *trainer,
                                      const corregen_batch *const *batches, double *loss)
{
    CG_TRY(corregen_trainer_e_step(trainer, batches));
    return corregen_trainer_m_step(trainer, loss);
}

corregen_status corregen_trainer_e_step(corregen_trainer *trainer,
                                        const corregen_batch *const *batches)
{
    CG_REQUIRE(trainer);
    CG_TRY(cg_take_batches(trainer, batches));
    return cg_e_step(trainer);
}

corregen_status corregen_trainer_m_step(corregen_trainer *trainer, double *loss)
{
    CG_TRY(corregen_trainer_backward(trainer, loss));
    return update(trainer);
}

corregen_status corregen_trainer_backward(corregen_trainer *trainer, double *loss)
{
    CG_REQUIRE(trainer);
    if (trainer->phase != CG_AFTER_E_STEP)
        return CG_FAIL(CORREGEN_ERROR_STATE, "an M-step needs a new E-step before it");
    trainer->phase = CG_BETWEEN_STEPS; /* where a failure leaves it */
    CG_TRY(backward(trainer));
    if (loss)
        *loss = trainer->pending_loss;
    return CORREGEN_OK;
}

corregen_status corregen_trainer_update(corregen_trainer *trainer)
{
    CG_REQUIRE(trainer);
    if (trainer->phase != CG_AFTER_BACKWARD)
        return CG_FAIL(CORREGEN_ERROR_STATE, "an update needs a backward pass before it");
    trainer->phase = CG_BETWEEN_STEPS;
    CG_TRY(cg_check_gradients(trainer)); /* the host may have written to them */
    return update(trainer);
}
