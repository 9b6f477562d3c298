#include "core/error.h"
#include "model/model.h"

typedef struct stored_audit {
    const corregen_model *model;
    cg_audit *audit;
} stored_audit;

static void audit_fields(cg_archive *archive, void *owner)
{
    const corregen_model *model = ((stored_audit *)owner)->model;
    cg_audit *audit = ((stored_audit *)owner)->audit;
    cg_audit_reference_fields(archive, audit, cg_model_values(model)->reference_rows);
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

/* The audit keeps each as a direction and a length. */
static corregen_status restore_sketches(const cg_audit *audit, cg_fitting *fitting)
{
    for (int view = 0; view < audit->views; view++) {
        const int64_t columns = audit->sketches[view].components;
        float *sketches = CG_NEW_TABLE(fitting->arena, float, audit->references, columns);
        CG_TRY(cg_arena_status(fitting->arena));
        for (int64_t row = 0; row < audit->references; row++)
            cg_reference_sketches(audit, view, &row, 1, sketches + row * columns);
        fitting->reference.sketches[view] = sketches;
    }
    return CORREGEN_OK;
}

/* The survey has fitted all but the repair. */
static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    (void)scratch;
    const stored_audit surveyed = {model, (cg_audit *)&fitting->survey->audit};
    CG_TRY(cg_archive_clone(audit_fields, &surveyed, &(stored_audit){model, &model->audit},
                            &model->arena));
    model->presence = model->audit.presence;
    fitting->reference.trust = model->audit.trust;
    if (fitting->needs & CG_NEEDS_TRUST)
        CG_TRY(restore_sketches(&model->audit, fitting));
    return cg_audit_fit_repair(&model->audit, &fitting->device, cg_model_values(model),
                               &fitting->survey->reference, &model->arena);
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **workspace)
{
    cg_flow *block = &pass->block;
    cg_ledger *ledger = *workspace = CG_NEW(pass->arena, cg_ledger, 1);
    block->trust = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->views);
    CG_TRY(cg_arena_status(pass->arena));
    for (int view = 0; view < model->views; view++)
        if (cg_serves_as_sketch(&model->description.transforms[view]))
            block->sketches[view] = block->inputs[view];
    CG_TRY(cg_judge_open(&ledger->judge, &model->audit, &pass->device, pass->data, pass->capacity,
                         block->sketches, pass->arena));
    for (int view = 0; view < model->views; view++)
        block->sketches[view] = ledger->judge.sketches[view];
    return cg_ledger_open(ledger, pass->results, pass->arena);
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *ledger)
{
    if (!(pass->needs & CG_NEEDS_TRUST) || !cg_needs_sketches(cg_model_values(model)))
        return CORREGEN_OK;
    return cg_ledger_enter(ledger, pass->block.numbers, pass->block.rows, pass->block.trust);
}

static corregen_status close_pass(cg_pass *pass, void *ledger)
{
    return cg_ledger_close(ledger, pass->arena);
}

const cg_stage cg_audit_pairs = {.name = "audit",
                                 .fit = fit,
                                 .open = open_pass,
                                 .apply = apply,
                                 .close = close_pass,
                                 .fields = fields};
