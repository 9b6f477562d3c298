/* Fusion by trust. A view's own part is the network's t, which keeps what the views share, beside
 * the sketch, which keeps what this view alone knows and gets `input_share` of the squared length.
 * The sketch is scaled to unit length after it has been lifted by a constant coordinate, `lift`
 * times its usual length, so that rows near the mean stay near each other.
 *
 * The fused part is the expected value of the part that truly belongs with the lead view's row:
 *     share * own part + (1 - share) * guess.
 * The share is the audit's probability that the pair holds, mapped onto `least_share` to 1. From
 * `full_trust` on it is 1, which spares the search for a guess. The guess is the mean
 * part of the `voters` reference rows nearest in the lead view, each weighted by its own trust, and
 * shrunk towards zero by `prior_votes` that know nothing. An absent view has a share of 0.
 *
 * Each part is then scaled by the root of its view's weight. */
#include "cluster/repeats.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

#include <math.h>

enum {
    MOST_VOTERS = 15
};

#define PRIOR_VOTES 0.1
#define FULL_TRUST  0.95
#define LIFT        0.7

typedef struct workspace {
    const cg_device *device;
    float *parts[CORREGEN_MAX_VIEWS]; /* a block's own */
    cg_searcher searcher;
    float *queries;
    int32_t *voters;
} workspace;

static void allocate(const corregen_model *model, int64_t rows, workspace *w, cg_arena *arena)
{
    const cg_fusion *fusion = &model->fusion;
    for (int view = 0; view < model->views; view++)
        w->parts[view] = CG_NEW_TABLE(arena, float, rows, fusion->widths[view]);
    w->searcher = cg_searcher_allocate(w->device, rows, model->references, fusion->voters, arena);
    w->queries = CG_NEW_TABLE(arena, float, rows, fusion->columns);
    w->voters = CG_NEW_TABLE(arena, int32_t, rows, fusion->voters);
}

static void write_own_parts(const cg_kernels *kernels, const corregen_model *model,
                            const cg_flow *flow, float *const *parts)
{
    const cg_fusion *fusion = &model->fusion;
    const int64_t learned = cg_model_values(model)->embedding;
    for (int view = 0; view < model->views; view++) {
        const int64_t width = fusion->widths[view];
        const int64_t components = cg_sketch_width(model, view);
        for (int64_t i = 0; i < flow->rows; i++) {
            float *part = parts[view] + i * width;
            const double present = cg_has_view(flow->presence[i], view);
            kernels->scale(part, flow->targets[view] + i * learned,
                           (float)sqrt(1 - fusion->input_share), learned);
            cg_lift_sketch(kernels, fusion, flow->sketches[view] + i * components, components,
                           part + learned);
            kernels->scale(part + learned, part + learned,
                           (float)(present * sqrt(fusion->input_share)), width - learned);
        }
    }
}

static float own_share(const corregen_model *model, const cg_flow *flow, int64_t row, int view)
{
    const float trust = flow->trust[row * model->views + view];
    if (!cg_has_view(flow->presence[row], view))
        return 0;
    if (view == cg_lead_view(flow->presence[row]) || trust >= model->fusion.full_trust)
        return 1;
    return trust + (1 - trust) * (float)model->fusion.least_share[view];
}

static void write_guess(const cg_kernels *kernels, const corregen_model *model, int lead, int view,
                        const int32_t *voters, float *part)
{
    const cg_fusion *fusion = &model->fusion;
    const int64_t width = fusion->widths[view];
    float votes = (float)fusion->prior_votes;
    for (int64_t k = 0; k < fusion->voters && voters[k] >= 0; k++) {
        const float *trust = fusion->trust + (int64_t)voters[k] * model->views;
        const float vote = trust[lead] * trust[view];
        kernels->combine(part, 1, part, vote, fusion->parts[view] + voters[k] * width, width);
        votes += vote;
    }
    kernels->scale(part, part, 1 / votes, width);
}

/* For the rows that `lead` leads and that need a guess of `view`. */
static void write_guesses(const corregen_model *model, const cg_flow *block, const workspace *w,
                          int lead, int view, int64_t offset)
{
    const cg_fusion *fusion = &model->fusion;
    const int64_t width = fusion->widths[lead];
    int64_t needy[CG_BLOCK_ROWS];
    int64_t count = 0;
    for (int64_t i = 0; i < block->rows; i++) {
        if (cg_lead_view(block->presence[i]) == lead && own_share(model, block, i, view) < 1) {
            cg_copy(w->queries + count * width, w->parts[lead] + i * width, width);
            needy[count++] = i;
        }
    }
    const cg_index index = {{fusion->parts[lead], model->references, width},
                            .tags = model->presence,
                            .required = cg_pair_of_views(lead, view)};
    cg_search(&w->searcher, &index, &(cg_points){w->queries, count, width},
              (cg_neighbors){fusion->voters, w->voters, NULL});
    for (int64_t k = 0; k < count; k++)
        write_guess(w->device->kernels, model, lead, view, w->voters + k * fusion->voters,
                    block->fused + needy[k] * fusion->columns + offset);
}

/* Of a block whose own parts are in the workspace; it is not yet weighed. */
static void fuse(const corregen_model *model, const cg_flow *block, const workspace *w)
{
    const cg_fusion *fusion = &model->fusion;
    const cg_kernels *kernels = w->device->kernels;
    cg_zero(block->fused, block->rows * fusion->columns);
    int64_t offset = 0;
    for (int view = 0; view < model->views; offset += fusion->widths[view++]) {
        const int64_t width = fusion->widths[view];
        for (int lead = 0; lead < model->views; lead++)
            write_guesses(model, block, w, lead, view, offset);
        for (int64_t i = 0; i < block->rows; i++) {
            float *part = block->fused + i * fusion->columns + offset;
            const float share = own_share(model, block, i, view);
            kernels->combine(part, 1 - share, part, share, w->parts[view] + i * width, width);
        }
    }
}

static corregen_status fuse_reference(const corregen_model *model, const cg_device *device,
                                      cg_fitting *fitting, cg_arena *scratch)
{
    const cg_fusion *fusion = &model->fusion;
    cg_flow *reference = &fitting->reference;
    workspace w = {.device = device};
    allocate(model, CG_BLOCK_ROWS, &w, scratch);
    CG_TRY(cg_arena_status(scratch));
    reference->fused = CG_NEW_TABLE(fitting->arena, float, reference->rows, fusion->columns);
    CG_TRY(cg_arena_status(fitting->arena));
    for (int64_t first = 0; first < reference->rows; first += CG_BLOCK_ROWS) {
        CG_TRY(cg_progress(w.device, first, reference->rows));
        const cg_flow block = {.rows = cg_min(CG_BLOCK_ROWS, reference->rows - first),
                               .presence = reference->presence + first,
                               .trust = reference->trust + first * model->views,
                               .fused = reference->fused + first * fusion->columns};
        for (int view = 0; view < model->views; view++)
            w.parts[view] = fusion->parts[view] + first * fusion->widths[view];
        fuse(model, &block, &w);
    }
    return CORREGEN_OK;
}

static void keep_rows(float *table, int64_t width, const int32_t *kept, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memmove(table + i * width, table + kept[i] * width, (size_t)width * sizeof *table);
}

/* From all that the later stages read of the reference rows. */
static corregen_status drop_repeats(corregen_model *model, const cg_device *device,
                                    cg_flow *reference, cg_arena *scratch)
{
    const cg_fusion *fusion = &model->fusion;
    const cg_repeat_task task = {
        {{reference->fused, reference->rows, fusion->columns},
         model->views,
         fusion->widths,
         .weights = fusion->view_weights},
        fusion->parts,
        {(float *)reference->sketches[0], reference->rows, cg_sketch_width(model, 0)},
        cg_model_values(model)->clusters};
    int32_t *kept = CG_NEW(scratch, int32_t, reference->rows);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_thin_repeats(device, &task, scratch, kept, &reference->rows));
    model->references = reference->rows;
    keep_rows(reference->fused, fusion->columns, kept, reference->rows);
    keep_rows(reference->mended, fusion->columns, kept, reference->rows);
    for (int view = 0; view < model->views; view++)
        keep_rows(fusion->parts[view], fusion->widths[view], kept, reference->rows);
    for (int64_t i = 0; i < reference->rows; i++)
        model->presence[i] = model->presence[kept[i]];
    return CORREGEN_OK;
}

/* The voters must be of a row's own kind, also where few rows have two views. */
static int64_t count_voters(const cg_flow *reference)
{
    double bridges = 1;
    for (int64_t i = 0; i < reference->rows; i++)
        bridges += __builtin_popcount(reference->presence[i]) > 1;
    return cg_min(MOST_VOTERS, (int64_t)sqrt(bridges));
}

static corregen_status fit(corregen_model *model, cg_fitting *fitting, cg_arena *scratch)
{
    cg_fusion *fusion = &model->fusion;
    const cg_flow *reference = &fitting->reference;
    fusion->lift = LIFT;
    cg_fusion_lay_out(model, true);
    fusion->input_share = cg_model_values(model)->input_share;
    fusion->full_trust = FULL_TRUST;
    fusion->prior_votes = PRIOR_VOTES;
    fusion->voters = count_voters(reference);
    fusion->trust = CG_NEW_TABLE(&model->arena, float, reference->rows, model->views);
    for (int view = 0; view < model->views; view++) {
        fusion->parts[view] =
            CG_NEW_TABLE(&model->arena, float, reference->rows, fusion->widths[view]);
    }
    CG_TRY(cg_arena_status(&model->arena));
    cg_copy(fusion->trust, reference->trust, reference->rows * model->views);
    write_own_parts(fitting->device.kernels, model, reference, fusion->parts);
    const cg_device fusing = cg_device_in_part(&fitting->device, 0, 3);
    const cg_device weighing = cg_device_in_part(&fitting->device, 1, 3);
    const cg_device thinning = cg_device_in_part(&fitting->device, 2, 3);
    CG_TRY(fuse_reference(model, &fusing, fitting, scratch));
    fitting->reference.mended =
        CG_NEW_TABLE(fitting->arena, float, reference->rows, fusion->columns);
    CG_TRY(cg_arena_status(fitting->arena));
    cg_copy(reference->mended, reference->fused, reference->rows * fusion->columns);
    CG_TRY(cg_fit_view_weights(model, &weighing, reference, scratch));
    cg_weigh_parts(fitting->device.kernels, model, reference->fused, reference->rows);
    return drop_repeats(model, &thinning, &fitting->reference, scratch);
}

static corregen_status open_pass(const corregen_model *model, cg_pass *pass, void **made)
{
    workspace *w = *made = CG_NEW(pass->arena, workspace, 1);
    CG_TRY(cg_arena_status(pass->arena));
    *w = (workspace){.device = &pass->device};
    allocate(model, pass->capacity, w, pass->arena);
    pass->block.fused = CG_NEW_TABLE(pass->arena, float, pass->capacity, model->fusion.columns);
    return cg_arena_status(pass->arena);
}

static corregen_status apply(const corregen_model *model, cg_pass *pass, void *opened)
{
    const workspace *w = opened;
    write_own_parts(pass->device.kernels, model, &pass->block, w->parts);
    fuse(model, &pass->block, w);
    cg_weigh_parts(pass->device.kernels, model, pass->block.fused, pass->block.rows);
    return CORREGEN_OK;
}

static void fields(cg_archive *archive, cg_model_file *file)
{
    corregen_model *model = file->model;
    cg_fusion *fusion = &model->fusion;
    cg_archive_real(archive, &fusion->lift);
    if (archive->loading)
        cg_fusion_lay_out(model, true);
    cg_archive_real(archive, &fusion->input_share);
    cg_archive_real(archive, &fusion->full_trust);
    cg_archive_real(archive, &fusion->prior_votes);
    cg_archive_integer(archive, &fusion->voters, 1, CG_MAX_NEIGHBORS);
    CG_ARCHIVE_TABLE(archive, fusion->trust, model->references, model->views);
    for (int view = 0; view < model->views; view++) {
        cg_archive_real(archive, &fusion->view_weights[view]);
        cg_archive_real(archive, &fusion->least_share[view]);
        CG_ARCHIVE_TABLE(archive, fusion->parts[view], model->references, fusion->widths[view]);
    }
}

const cg_stage cg_fuse_trusted = {.name = "fuse",
                                  .needs = CG_NEEDS_TARGETS | CG_NEEDS_TRUST,
                                  .fit = fit,
                                  .open = open_pass,
                                  .apply = apply,
                                  .fields = fields};
