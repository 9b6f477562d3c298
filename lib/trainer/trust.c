#include "trainer/trust.h"

#include "core/error.h"

#include <math.h>

static bool follows_audit(const cg_settings *settings)
{
    return settings->pair_trust == CG_PAIR_TRUST_AUDIT && settings->audit == CG_AUDIT_ON;
}

void cg_trust_allocate(corregen_trainer *trainer)
{
    const corregen_data *data = trainer->data;
    for (int view = 1; follows_audit(cg_trainer_values(trainer)) && view < data->views; view++) {
        cg_view_state *v = &trainer->views[view];
        v->partners = CG_NEW(&trainer->arena, int32_t, data->rows);
        v->samples = CG_NEW(&trainer->arena, int32_t, data->rows);
        v->trust = CG_NEW(&trainer->arena, uint8_t, data->rows);
    }
}

/* False unless each row is the partner of one. */
static bool invert_partners(const cg_view_state *v, int64_t rows)
{
    for (int32_t row = 0; row < rows; row++) {
        if (v->partners[row] < 0 || v->partners[row] >= rows)
            return false;
        v->samples[v->partners[row]] = row;
    }
    for (int32_t row = 0; row < rows; row++)
        if (v->samples[v->partners[row]] != row)
            return false;
    return true;
}

/* A view without a link has nothing to teach view 0. */
static corregen_status take_pairing(const corregen_trainer *trainer, cg_arena *scratch)
{
    const int64_t rows = trainer->data->rows;
    float *trust = CG_NEW(scratch, float, rows);
    CG_TRY(cg_arena_status(scratch));
    for (int view = 1; view < trainer->data->views; view++) {
        const cg_view_state *v = &trainer->views[view];
        const bool unlinked = trainer->audit.audit.links[view].state == CG_UNLINKED;
        CG_TRY(cg_mend_order(&trainer->audit.pairing, view, scratch, v->partners, trust));
        invert_partners(v, rows);
        for (int64_t row = 0; row < rows; row++)
            v->trust[row] = unlinked ? 0 : (uint8_t)lrintf(trust[row] * UINT8_MAX);
    }
    return CORREGEN_OK;
}

corregen_status cg_trust_measure(corregen_trainer *trainer, const cg_surveyor *surveyor)
{
    const corregen_data *data = trainer->data;
    if (!follows_audit(cg_trainer_values(trainer)))
        return CORREGEN_OK;
    if (!data->presence)
        return CG_FAIL(CORREGEN_ERROR_SETTING,
                       "data without a read callback needs pair_trust=full");
    CG_TRY(cg_audit_fit(&trainer->audit, &trainer->survey, surveyor));
    cg_arena scratch = cg_arena_like(&trainer->arena);
    return cg_arena_release(&scratch, take_pairing(trainer, &scratch));
}

/* Before version 2 of the section, the partners are the given ones. */
void cg_trust_fields(cg_archive *archive, cg_view_state *v, int64_t rows)
{
    if (!v->trust)
        return;
    cg_archive_bytes(archive, v->trust, (size_t)rows);
    if (archive->version > 1)
        cg_archive_bytes(archive, v->partners, (size_t)rows * sizeof *v->partners);
    for (int32_t row = 0; archive->version == 1 && row < rows; row++)
        v->partners[row] = row;
    if (archive->loading && !invert_partners(v, rows))
        cg_archive_refuse(archive, "its partners are not one to one");
}
