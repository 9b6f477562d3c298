/* Building a model from trained networks and the data. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/transform_fit.h"
#include "encoder/predictor.h"
#include "model/reader.h"

enum {
    PAIRING_ROWS = 512
}; /* the paper re-pairs within blocks of this many */

typedef struct building {
    corregen_model *model;
    cg_device device;
    const corregen_data *data;
    cg_arena scratch;
    cg_sample sample;
    float *joined;
} building;

static void transform_fields(cg_archive *archive, void *transform)
{
    cg_transform_fields(archive, transform);
}

static corregen_status refit_transforms(building *b, cg_arena *arena)
{
    cg_sample sample;
    cg_row_scratch row_scratch;
    CG_TRY(cg_sample_draw(b->data, CG_TRANSFORM_ROWS, (uint64_t)cg_model_values(b->model)->seed,
                          arena, &sample));
    cg_row_scratch_allocate(&row_scratch, 1, b->data, arena);
    CG_TRY(cg_arena_status(arena));
    for (int view = 0; view < b->data->views; view++) {
        const cg_sampled_view sampled = {&b->device, &sample, view, &row_scratch, arena};
        CG_TRY(cg_transform_refit(&b->model->learned.transforms[view], &sampled));
    }
    return CORREGEN_OK;
}

static corregen_status draw_reference(building *b)
{
    corregen_model *model = b->model;
    const cg_settings *settings = cg_model_values(model);
    cg_described *reference = &model->reference;
    CG_TRY(cg_sample_draw(b->data, settings->reference_rows, (uint64_t)settings->seed, &b->scratch,
                          &b->sample));
    CG_TRY(cg_audit_start(&model->audit, &b->sample, &model->arena));
    if (cg_has_sketches(model))
        CG_TRY(cg_audit_fit(&model->audit, &b->device, settings, &b->sample,
                            model->learned.transforms, &model->arena));
    reference->presence = model->audit.presence;
    reference->trust = model->audit.trust;
    cg_described_allocate(reference, model, b->sample.count, &model->arena);
    return cg_arena_status(&model->arena);
}

static void copy_row(const corregen_model *model, const cg_described *to, int64_t place,
                     const cg_described *from, int64_t row)
{
    to->presence[place] = from->presence[row];
    for (int view = 0; view < model->learned.views; view++) {
        const int64_t columns = cg_feature_columns(model, view);
        cg_copy(to->features[view] + place * columns, from->features[view] + row * columns,
                columns);
        if (from->predictions[view])
            cg_copy(to->predictions[view] + place * columns,
                    from->predictions[view] + row * columns, columns);
    }
}

static corregen_status describe_reference(building *b, cg_arena *arena)
{
    cg_reader reader;
    CG_TRY(cg_reader_open(&reader, b->model, &b->device, b->sample.data, arena));
    for (int64_t first = 0; first < b->sample.count; first += CG_BLOCK_ROWS) {
        const int64_t count = cg_min(CG_BLOCK_ROWS, b->sample.count - first);
        CG_TRY(cg_reader_read(&reader, b->sample.rows + first, count));
        CG_TRY(cg_reader_encode(&reader));
        for (int64_t i = 0; i < count; i++)
            copy_row(b->model, &b->model->reference, first + i, &reader.block, i);
    }
    return CORREGEN_OK;
}

static corregen_status join_in_shuffled_blocks(building *b, cg_arena *arena)
{
    const corregen_model *model = b->model;
    const int64_t rows = model->reference.rows;
    const int64_t columns = cg_joined_columns(model);
    cg_described block = {.presence = CG_NEW(arena, cg_presence, PAIRING_ROWS)};
    cg_described_allocate(&block, model, PAIRING_ROWS, arena);
    int64_t *order = CG_NEW(arena, int64_t, rows);
    float *scores = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, PAIRING_ROWS);
    float *joined = CG_NEW_TABLE(arena, float, PAIRING_ROWS, columns);
    CG_TRY(cg_arena_status(arena));
    cg_random random =
        cg_random_stream((uint64_t)cg_model_values(model)->seed, CG_RANDOM_PAIRING, 0);
    cg_random_order(&random, order, rows, rows);
    for (int64_t first = 0; first < rows; first += PAIRING_ROWS) {
        block.rows = cg_min(PAIRING_ROWS, rows - first);
        for (int64_t i = 0; i < block.rows; i++)
            copy_row(model, &block, i, &model->reference, order[first + i]);
        cg_join(&b->device, model, &block, &block, scores, joined);
        for (int64_t i = 0; i < block.rows; i++)
            cg_copy(b->joined + order[first + i] * columns, joined + i * columns, columns);
    }
    return CORREGEN_OK;
}

static corregen_status join_reference(building *b, cg_arena *arena)
{
    corregen_model *model = b->model;
    const cg_described *reference = &model->reference;
    cg_arena *owner = cg_uses_graph(model) ? &model->arena : &b->scratch;
    b->joined = CG_NEW_TABLE(owner, float, reference->rows, cg_joined_columns(model));
    CG_TRY(cg_arena_status(owner));
    if (!cg_uses_graph(model))
        return join_in_shuffled_blocks(b, arena);
    float *scores = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, reference->rows);
    CG_TRY(cg_arena_status(arena));
    model->joined = b->joined;
    cg_join(&b->device, model, reference, reference, scores, model->joined);
    return CORREGEN_OK;
}

static corregen_status build(building *b, const cg_learned *learned, bool refit,
                             const corregen_results *results)
{
    corregen_model *model = b->model;
    model->learned = *learned;
    CG_TRY(cg_check_clusters(cg_model_values(model), b->data));
    CG_TRY(cg_device_init(&b->device, cg_model_values(model)));
    for (int view = 0; view < learned->views; view++) {
        model->columns[view] = learned->transforms[view].inputs;
        model->learned.transforms[view] = (cg_transform){0};
        CG_TRY(cg_archive_clone(transform_fields, &learned->transforms[view],
                                &model->learned.transforms[view], &model->arena));
    }
    cg_arena stage = cg_arena_like(&model->arena);
    if (refit)
        CG_TRY(cg_arena_release(&stage, refit_transforms(b, &stage)));
    CG_TRY(draw_reference(b));
    CG_TRY(cg_arena_release(&stage, describe_reference(b, &stage)));
    CG_TRY(cg_arena_release(&stage, join_reference(b, &stage)));
    CG_TRY(cg_arena_release(&stage, cg_find_centers(model, &b->device, b->joined, &stage)));
    /* The paper's blocks cannot be drawn again for a lone row, so its rows keep their join. */
    const cg_known_rows known = {&b->sample, b->joined};
    return cg_predict(model, &b->device, b->data, cg_uses_graph(model) ? NULL : &known, results);
}

static float *duplicate(const float *values, int64_t count, cg_arena *arena)
{
    float *copy = CG_NEW(arena, float, count);
    if (copy && count > 0)
        cg_copy(copy, values, count);
    return copy;
}

/* The networks are borrowed until the work is done, which keeps the peak of memory down. */
static corregen_status own_networks(corregen_model *model)
{
    for (cg_network *n = model->learned.networks;
         n < model->learned.networks + model->learned.views; n++) {
        if (!n->hosts)
            n->ops = (corregen_encoder_ops){0};
        n->parameters = duplicate(n->parameters, n->mlp.parameter_count, &model->arena);
        n->statistics = duplicate(n->statistics, n->mlp.statistic_count, &model->arena);
        n->predictor =
            duplicate(n->predictor, cg_predictor_parameter_count(n->dimensions), &model->arena);
    }
    return cg_arena_status(&model->arena);
}

corregen_status cg_model_build(const cg_learned *learned, bool refit, const corregen_data *data,
                               const cg_arena *memory, const corregen_results *results,
                               corregen_model **model)
{
    corregen_results wanted = {0};
    if (results)
        CG_TRY(CG_IMPORT(&wanted, results));
    corregen_status status = CORREGEN_OK;
    building b = {.data = data, .scratch = cg_arena_like(memory)};
    b.model = cg_handle_create(&memory->allocator, sizeof *b.model, &status);
    if (!b.model)
        return status;
    status = cg_arena_release(&b.scratch, build(&b, learned, refit, &wanted));
    if (!model)
        return cg_arena_release(&b.model->arena, status);
    if (status == CORREGEN_OK)
        status = own_networks(b.model);
    *model = cg_handle_keep(b.model, status);
    return status;
}

corregen_status corregen_model_recluster(const corregen_model *model, const corregen_data *data,
                                         const corregen_settings *settings,
                                         const corregen_results *results,
                                         corregen_model **reclustered)
{
    if (reclustered)
        *reclustered = NULL;
    CG_TRY(cg_model_check_data(model, data));
    cg_learned learned = model->learned;
    cg_settings *values = &learned.settings.values;
    cg_settings_adopt_runtime(values, settings);
    if (settings && cg_settings_is_set_by_host(settings, "seed"))
        values->seed = settings->values.seed;
    if (settings && cg_settings_is_set_by_host(settings, "clusters"))
        values->clusters = settings->values.clusters;
    return cg_model_build(&learned, true, data, &model->arena, results, reclustered);
}
