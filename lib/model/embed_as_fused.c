/* The paper clusters the fused rows as they are. */
#include "model/model.h"

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    (void)scratch;
    model->embedding.columns = model->fusion.columns;
    fitting->reference.embedding = fitting->reference.fused;
    return CORREGEN_OK;
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **workspace)
{
    (void)model;
    (void)workspace;
    pass->block.embedding = pass->block.fused;
    return CORREGEN_OK;
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    if (archive->loading)
        file->model->embedding.columns = file->model->fusion.columns;
}

const cg_stage cg_embed_as_fused = {
    .name = "embed", .fit = fit, .open = open_pass, .fields = fields};
