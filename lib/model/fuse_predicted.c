/* The paper's fusion, which trusts no pair. A view's part is the t of the candidate whose p is
 * nearest to the lead view's t. The reference rows are paired anew among themselves, in shuffled
 * blocks; any other row has all of them as candidates. */
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

enum {
    PAIRING_ROWS = 512
};

typedef struct pairing {
    cg_searcher searcher;
    const corregen_model *model;
    const cg_flow *candidates;
} pairing;

static void fill_part(const pairing *p, const cg_flow *rows, int lead, int view)
{
    const cg_fusion *fusion = &p->model->fusion;
    const int64_t width = fusion->widths[view];
    const cg_index index = {{p->candidates->predictions[view], p->candidates->rows, width},
                            .tags = p->candidates->presence,
                            .required = (cg_presence)(1U << view)};
    int32_t found[PAIRING_ROWS];
    if (view != lead)
        cg_search(&p->searcher, &index, &(cg_points){rows->targets[lead], rows->rows, width},
                  (cg_neighbors){1, found, NULL});
    for (int64_t i = 0; i < rows->rows; i++) {
        float *part = rows->fused + i * fusion->columns + view * width;
        if (cg_lead_view(rows->presence[i]) != lead)
            continue;
        if (view == lead)
            cg_copy(part, rows->targets[view] + i * width, width);
        else if (found[i] >= 0)
            cg_copy(part, p->candidates->targets[view] + found[i] * width, width);
    }
}

static void fuse(const pairing *p, const cg_flow *rows)
{
    const int64_t columns = p->model->fusion.columns;
    const cg_presence leads = cg_lead_views(rows);
    cg_zero(rows->fused, rows->rows * columns);
    for (int lead = 0; lead < p->model->views; lead++)
        for (int view = 0; view < p->model->views && cg_has_view(leads, lead); view++)
            fill_part(p, rows, lead, view);
    cg_unit_rows(p->searcher.device->kernels, rows->fused, rows->rows, columns, rows->fused, NULL);
}

static void copy_row(const corregen_model *model, const cg_flow *to, int64_t place,
                     const cg_flow *from, int64_t row)
{
    const int64_t width = model->fusion.widths[0];
    to->presence[place] = from->presence[row];
    for (int view = 0; view < model->views; view++) {
        cg_copy(to->targets[view] + place * width, from->targets[view] + row * width, width);
        cg_copy(to->predictions[view] + place * width, from->predictions[view] + row * width,
                width);
    }
}

static cg_flow allocate_rows(const corregen_model *model, int64_t rows, cg_arena *arena)
{
    cg_flow flow = {.rows = rows, .presence = CG_NEW(arena, cg_presence, rows)};
    for (int view = 0; view < model->views; view++) {
        flow.targets[view] = CG_NEW_TABLE(arena, float, rows, model->fusion.widths[view]);
        flow.predictions[view] = CG_NEW_TABLE(arena, float, rows, model->fusion.widths[view]);
    }
    return flow;
}

static corregen_status keep_reference(corregen_model *model, const cg_flow *reference)
{
    const cg_flow kept = allocate_rows(model, reference->rows, &model->arena);
    CG_TRY(cg_arena_status(&model->arena));
    for (int64_t i = 0; i < reference->rows; i++)
        copy_row(model, &kept, i, reference, i);
    memcpy(model->fusion.parts, kept.targets, sizeof kept.targets);
    memcpy(model->fusion.predictions, kept.predictions, sizeof kept.predictions);
    return CORREGEN_OK;
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    cg_fusion_lay_out(model, false);
    cg_flow *reference = &fitting->reference;
    const int64_t rows = reference->rows;
    const int64_t columns = model->fusion.columns;
    reference->fused = CG_NEW_TABLE(fitting->lasting, float, rows, columns);
    CG_TRY(cg_arena_status(fitting->lasting));
    cg_flow block = allocate_rows(model, PAIRING_ROWS, scratch);
    block.fused = CG_NEW_TABLE(scratch, float, PAIRING_ROWS, columns);
    int64_t *order = CG_NEW(scratch, int64_t, rows);
    const pairing within_block = {
        cg_searcher_allocate(&fitting->device, PAIRING_ROWS, PAIRING_ROWS, 1, scratch), model,
        &block};
    CG_TRY(cg_arena_status(scratch));

    cg_random random =
        cg_random_stream((uint64_t)cg_model_values(model)->seed, CG_RANDOM_PAIRING, 0);
    cg_random_order(&random, order, rows, rows);
    for (int64_t first = 0; first < rows; first += PAIRING_ROWS) {
        CG_TRY(cg_progress(&fitting->device, first, rows));
        block.rows = cg_min(PAIRING_ROWS, rows - first);
        for (int64_t i = 0; i < block.rows; i++)
            copy_row(model, &block, i, reference, order[first + i]);
        fuse(&within_block, &block);
        for (int64_t i = 0; i < block.rows; i++)
            cg_copy(reference->fused + order[first + i] * columns, block.fused + i * columns,
                    columns);
    }
    return keep_reference(model, reference);
}

typedef struct workspace {
    cg_searcher searcher;
    int64_t next_member; /* of the reference sample */
} workspace;

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    CG_TRY(cg_arena_status(pass->arena));
    w->searcher =
        cg_searcher_allocate(&pass->device, pass->capacity, model->references, 1, pass->arena);
    pass->block.fused = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->fusion.columns);
    return cg_arena_status(pass->arena);
}

/* The shuffled blocks cannot be drawn again for a lone row, so in the fit's own results the
 * reference rows keep the fusion that they were clustered by. */
static void recall_reference(const cg_pass *pass, int64_t columns, int64_t *next)
{
    const cg_sample *sample = &pass->fitting->drawn.sample;
    const int64_t first = pass->block.numbers[0];
    for (; *next < sample->own_count && sample->own_rows[*next] < first + pass->block.rows; ++*next)
        cg_copy(pass->block.fused + (sample->own_rows[*next] - first) * columns,
                pass->fitting->reference.fused + (sample->first_own + *next) * columns, columns);
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *opened)
{
    workspace *w = opened;
    cg_flow reference = {.rows = model->references, .presence = model->presence};
    memcpy(reference.targets, model->fusion.parts, sizeof reference.targets);
    memcpy(reference.predictions, model->fusion.predictions, sizeof reference.predictions);
    fuse(&(pairing){w->searcher, model, &reference}, &pass->block);
    if (pass->fitting)
        recall_reference(pass, model->fusion.columns, &w->next_member);
    return CORREGEN_OK;
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    corregen_model *model = file->model;
    cg_fusion *fusion = &model->fusion;
    if (archive->loading)
        cg_fusion_lay_out(model, false);
    for (int view = 0; view < model->views; view++) {
        CG_ARCHIVE_TABLE(archive, fusion->parts[view], model->references, fusion->widths[view]);
        CG_ARCHIVE_TABLE(archive, fusion->predictions[view], model->references,
                         fusion->widths[view]);
    }
}

const cg_stage cg_fuse_predicted = {.name = "fuse",
                                    .needs = CG_NEEDS_TARGETS | CG_NEEDS_PREDICTIONS,
                                    .fit = fit,
                                    .open = open_pass,
                                    .apply = apply,
                                    .fields = fields};
