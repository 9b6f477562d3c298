#include "core/error.h"
#include "model/model.h"

typedef struct workspace {
    cg_row_scratch row_scratch;
    cg_verdict verdict;
    cg_ledger ledger;
} workspace;

typedef struct stored_audit {
    const corregen_model *model;
    cg_audit *audit;
} stored_audit;

static void audit_fields(cg_archive *archive, void *owner)
{
    const corregen_model *model = ((stored_audit *)owner)->model;
    cg_audit *audit = ((stored_audit *)owner)->audit;
    cg_archive_integer(archive, &audit->references, 1, cg_model_values(model)->reference_rows);
    CG_ARCHIVE_TABLE(archive, audit->presence, 1, audit->references);
    if (archive->loading)
        audit->views = model->views;
    if (cg_needs_sketches(cg_model_values(model)))
        cg_audit_fields(archive, audit, model->description.transforms);
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    corregen_model *model = file->model;
    audit_fields(archive, &(stored_audit){model, &model->audit});
    if (archive->loading) {
        model->references = model->audit.references;
        model->presence = model->audit.presence;
    }
}

/* The survey has fitted the audit. */
static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    (void)scratch;
    const stored_audit surveyed = {model, (cg_audit *)&fitting->survey->audit};
    CG_TRY(cg_archive_clone(audit_fields, &surveyed, &(stored_audit){model, &model->audit},
                            &model->arena));
    model->presence = model->audit.presence;
    fitting->reference.trust = model->audit.trust;
    for (int view = 0; view < model->views; view++)
        fitting->reference.sketches[view] = model->audit.directions[view];
    return CORREGEN_OK;
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    CG_TRY(cg_arena_status(pass->arena));
    pass->block.trust = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->views);
    for (int view = 0; view < model->views; view++)
        pass->block.sketches[view] = cg_serves_as_sketch(&model->description.transforms[view])
                                         ? pass->block.inputs[view]
                                         : CG_NEW_TABLE(pass->arena, float, pass->capacity,
                                                        model->audit.sketches[view].components);
    cg_row_scratch_allocate(&w->row_scratch, pass->device.threads, pass->data, pass->arena);
    cg_verdict_allocate(&w->verdict, pass->scores, pass->arena);
    CG_TRY(cg_arena_status(pass->arena));
    return cg_ledger_open(&w->ledger, &model->audit, pass->data, pass->results, pass->arena);
}

static corregen_status sketch_block(const cg_audit *audit, cg_pass *pass, workspace *w)
{
    const cg_flow *block = &pass->block;
    for (int view = 0; view < audit->views; view++) {
        if (block->sketches[view] == block->inputs[view])
            continue;
        int64_t places[CG_BLOCK_ROWS];
        cg_rows raw;
        CG_TRY(cg_data_read(pass->data, view, block->numbers, block->rows, places, &raw));
        cg_transform_rows(&pass->device, &audit->sketches[view], &raw, &w->row_scratch,
                          block->sketches[view]);
    }
    return CORREGEN_OK;
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *opened)
{
    workspace *w = opened;
    const cg_audit *audit = &model->audit;
    const cg_flow *block = &pass->block;
    if (!(pass->needs & CG_NEEDS_TRUST) || !cg_needs_sketches(cg_model_values(model)))
        return CORREGEN_OK;
    CG_TRY(sketch_block(audit, pass, w));
    cg_trust_presence(block->presence, block->rows, audit->views, block->trust);
    for (int view = 1; view < audit->views; view++) {
        if (!cg_is_audited(audit, view))
            continue;
        const float *const sketches[2] = {block->sketches[0], block->sketches[view]};
        cg_audit_judge(&pass->device, audit, view, sketches, pass->results->unalignable != NULL,
                       &w->verdict);
        cg_ledger_enter(&w->ledger, view, block->numbers[0], block->rows, &w->verdict);
        /* The reference's calibration: a row's cluster must not depend on the other rows. */
        for (int64_t i = 0; i < block->rows; i++)
            if (cg_has_views(block->presence[i], cg_pair_of_views(0, view)))
                block->trust[i * audit->views + view] =
                    audit->audited[view].probabilities[w->verdict.ranks[i]];
    }
    return CORREGEN_OK;
}

static corregen_status close_pass(cg_pass *pass, void *opened)
{
    return cg_ledger_close(&((workspace *)opened)->ledger, &pass->device, pass->arena);
}

const cg_stage cg_audit_pairs = {.name = "audit",
                                 .fit = fit,
                                 .open = open_pass,
                                 .apply = apply,
                                 .close = close_pass,
                                 .fields = fields};
