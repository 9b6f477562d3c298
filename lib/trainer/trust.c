#include "trainer/trust.h"

#include "audit/trust.h"
#include "core/error.h"

#include <math.h>
#include <string.h>

static bool follows_audit(const cg_settings *settings)
{
    return settings->pair_trust == CG_PAIR_TRUST_AUDIT && settings->audit == CG_AUDIT_ON;
}

void cg_trust_allocate(corregen_trainer *trainer)
{
    const corregen_data *data = trainer->data;
    for (int view = 1; follows_audit(cg_trainer_values(trainer)) && view < data->views; view++)
        trainer->views[view].trust = CG_NEW(&trainer->arena, uint8_t, data->rows);
}

static void keep_trust(void *context, int64_t row, int view, float trust)
{
    const corregen_trainer *trainer = context;
    const cg_link *link = &trainer->survey.audit.links[view];
    const double share = trust + (1 - trust) * cg_benefit_of_doubt(&link->calibration);
    trainer->views[view].trust[row] = (uint8_t)lrint(share * UINT8_MAX);
}

corregen_status cg_trust_measure(corregen_trainer *trainer, const cg_surveyor *surveyor)
{
    const corregen_data *data = trainer->data;
    if (!follows_audit(cg_trainer_values(trainer)))
        return CORREGEN_OK;
    if (!data->presence)
        return CG_FAIL(CORREGEN_ERROR_SETTING,
                       "data without a read callback needs pair_trust=full");
    for (int view = 1; view < data->views; view++)
        memset(trainer->views[view].trust, UINT8_MAX, (size_t)data->rows);
    CG_TRY(cg_survey_audit(&trainer->survey, surveyor));
    const cg_device device = cg_device_in_stage(&trainer->device, "audit");
    return cg_audit_each_pair(&trainer->survey.audit, &device, &trainer->survey.reference, data,
                              &trainer->arena, keep_trust, trainer);
}
