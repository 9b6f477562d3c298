#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

typedef struct stored_audit {
    const corregen_model *model;
    cg_audit *audit;
} stored_audit;

static void audit_fields(cg_archive *archive, void *owner)
{
    const stored_audit *stored = owner;
    if (cg_needs_sketches(cg_model_values(stored->model)))
        cg_audit_fields(archive, stored->audit, stored->model->description.transforms);
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    corregen_model *model = file->model;
    cg_archive_integer(archive, &model->references, 1, cg_model_values(model)->reference_rows);
    CG_ARCHIVE_TABLE(archive, model->presence, 1, model->references);
    if (archive->loading)
        model->audit.views = model->views;
    if (archive->version > 2) {
        audit_fields(archive, &(stored_audit){model, &model->audit});
    } else if (cg_needs_sketches(cg_model_values(model))) {
        file->old_audit = (cg_old_audit){model->references, .presence = model->presence};
        cg_migrate_audit(archive, &model->audit, model->description.transforms, &file->old_audit,
                         NULL);
    }
}

/* The audit was fitted before the training. */
static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    cg_flow *reference = &fitting->reference;
    model->presence = CG_NEW(&model->arena, cg_presence, reference->rows);
    model->audit.views = model->views;
    CG_TRY(cg_arena_status(&model->arena));
    memcpy(model->presence, reference->presence, (size_t)reference->rows * sizeof(cg_presence));
    reference->trust = fitting->drawn.trust;
    for (int view = 0; fitting->needs & CG_NEEDS_TRUST && view < model->views; view++) {
        const cg_reading sketch_alone = {
            .parts = {fitting->audit->audit.readings[view].parts[CG_SKETCH]}};
        cg_features features;
        CG_TRY(cg_features_of_sample(&features, &sketch_alone, &fitting->device,
                                     &fitting->drawn.sample, view, fitting->arena));
        reference->sketches[view] = features.tables[CG_SKETCH];
    }
    CG_TRY(cg_archive_clone(audit_fields,
                            &(stored_audit){model, (cg_audit *)&fitting->audit->audit},
                            &(stored_audit){model, &model->audit}, &model->arena));
    return cg_fit_familiarity(model, fitting, scratch);
}

typedef struct workspace {
    cg_device device; /* reports to no watcher */
    cg_features data[CORREGEN_MAX_VIEWS];
    cg_features block[CORREGEN_MAX_VIEWS];
    float *tables[CORREGEN_MAX_VIEWS][CG_PARTS]; /* NULL for a sketch that describe has made */
    int32_t numbers[CG_BLOCK_ROWS];
} workspace;

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    if (!(pass->needs & CG_NEEDS_TRUST))
        return CORREGEN_OK;
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    pass->block.trust = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->views);
    CG_TRY(cg_arena_status(pass->arena));
    w->device = pass->device;
    w->device.watcher.progress = NULL;
    for (int view = 0; view < model->views; view++) {
        const cg_reading *reading = &model->audit.readings[view];
        const bool described =
            cg_serves_as_sketch(&model->description.transforms[view]) && !reading->unit_sketches;
        CG_TRY(
            cg_features_open(&w->data[view], reading, &w->device, pass->data, view, pass->arena));
        w->block[view] = w->data[view];
        w->block[view].numbers = w->numbers;
        w->block[view].tables[CG_SKETCH] = pass->block.inputs[view];
        for (int part = described ? CG_COLUMNS : CG_SKETCH; part < CG_PARTS; part++)
            w->block[view].tables[part] = w->tables[view][part] =
                CG_NEW_TABLE(pass->arena, float, pass->capacity, cg_part_width(reading, part));
        pass->block.sketches[view] = w->block[view].tables[CG_SKETCH];
    }
    return cg_arena_status(pass->arena);
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *opened)
{
    workspace *w = opened;
    const cg_flow *block = &pass->block;
    if (!w)
        return CORREGEN_OK;
    for (int64_t i = 0; i < block->rows; i++)
        w->numbers[i] = (int32_t)block->numbers[i];
    const bool recalled = pass->fitting && cg_recall_trust(pass->fitting->audit, block->numbers,
                                                           block->rows, block->trust);
    for (int view = 0; view < model->views; view++) {
        w->block[view].rows = block->rows;
        for (int part = 0; part < (recalled ? CG_COLUMNS : CG_PARTS); part++)
            if (w->tables[view][part])
                CG_TRY(cg_features_read(&w->data[view], part, w->numbers, block->rows,
                                        w->tables[view][part]));
    }
    return recalled ? CORREGEN_OK
                    : cg_trust_alone(&model->audit, w->block, block->presence, pass->arena,
                                     block->trust);
}

const cg_stage cg_audit_pairs = {
    .name = "audit", .fit = fit, .open = open_pass, .apply = apply, .fields = fields};
