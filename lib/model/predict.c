/* Assigning and auditing any rows, a block at a time. */
#include "audit/ledger.h"
#include "cluster/graph.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/reader.h"

#include <inttypes.h>
#include <math.h>

typedef struct prediction {
    const corregen_model *model;
    const cg_device *device;
    const corregen_results *results;
    const cg_known_rows *known;
    int64_t next_known;
    cg_reader reader;
    cg_ledger ledger;
    cg_verdict verdict;
    float *scores;
    float *joined;
    float *embedding;
    int32_t *neighbors;
} prediction;

static bool wants_clusters(const corregen_results *results)
{
    return results->cluster || results->confidence || results->embedding || results->take_embedding;
}

static void audit_block(prediction *p, int64_t first, int64_t count)
{
    const cg_audit *audit = &p->model->audit;
    const cg_described *block = &p->reader.block;
    for (int view = 1; view < audit->views; view++) {
        if (!cg_is_audited(audit, view))
            continue;
        const float *const sketches[2] = {p->reader.sketches[0], p->reader.sketches[view]};
        cg_audit_judge(p->device, audit, view, sketches, p->results->unalignable != NULL,
                       &p->verdict);
        cg_ledger_enter(&p->ledger, view, first, count, &p->verdict);
        /* The reference's calibration: a row's cluster must not depend on the other rows. */
        for (int64_t i = 0; i < count; i++)
            if (cg_has_views(block->presence[i], cg_pair_of_views(0, view)))
                block->trust[i * audit->views + view] =
                    audit->audited[view].probabilities[p->verdict.ranks[i]];
    }
}

static void embed_by_neighbors(const prediction *p, int64_t count)
{
    const corregen_model *model = p->model;
    const cg_points anchors = {model->anchors, model->reference.rows, model->embedding_columns};
    const cg_search search = {{model->joined, model->reference.rows, cg_joined_columns(model)},
                              .wanted = model->neighbors,
                              .scores = p->scores};
    cg_find_neighbors(p->device, &search, p->joined, CG_BLOCK_ROWS, p->neighbors);
    for (int64_t i = 0; i < count; i++)
        cg_average_rows(p->device->kernels, &anchors, p->neighbors + i * model->neighbors,
                        p->reader.block.presence[i] ? model->neighbors : 0,
                        p->embedding + i * anchors.columns);
    cg_unit_rows(p->device->kernels, p->embedding, count, anchors.columns, p->embedding, NULL);
}

static void recall_known_rows(prediction *p, int64_t first, int64_t count)
{
    const cg_sample *sample = p->known->sample;
    const int64_t columns = p->model->embedding_columns;
    for (; p->next_known < sample->own_count && sample->own_rows[p->next_known] < first + count;
         p->next_known++)
        cg_copy(p->embedding + (sample->own_rows[p->next_known] - first) * columns,
                p->known->embeddings + (sample->first_own + p->next_known) * columns, columns);
}

/* Between unit vectors, the squared distance is twice the cosine distance. */
static int32_t nearest_center(const prediction *p, const float *embedding, float *confidence)
{
    const corregen_model *model = p->model;
    const int64_t columns = model->embedding_columns;
    int32_t nearest = 0;
    float least = INFINITY;
    float next = INFINITY;
    for (int32_t c = 0; c < model->clusters; c++) {
        const float distance =
            p->device->kernels->squared_distance(embedding, model->centers + c * columns, columns);
        next = fminf(next, fmaxf(least, distance));
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    *confidence = least < next ? 1 - least / next : 0;
    return nearest;
}

static corregen_status cluster_block(prediction *p, int64_t first, int64_t count)
{
    const corregen_model *model = p->model;
    const corregen_results *results = p->results;
    const int64_t columns = model->embedding_columns;
    CG_TRY(cg_reader_encode(&p->reader));
    cg_join(p->device, model, &p->reader.block, &model->reference, p->scores, p->joined);
    if (cg_uses_graph(model))
        embed_by_neighbors(p, count);
    if (p->known)
        recall_known_rows(p, first, count);
    for (int64_t i = 0; i < count; i++) {
        float confidence = NAN;
        const int32_t cluster = p->reader.block.presence[i]
                                    ? nearest_center(p, p->embedding + i * columns, &confidence)
                                    : -1;
        if (results->cluster)
            results->cluster[first + i] = cluster;
        if (results->confidence)
            results->confidence[first + i] = confidence;
    }
    if (results->embedding)
        cg_copy(results->embedding + first * columns, p->embedding, count * columns);
    if (!results->take_embedding)
        return CORREGEN_OK;
    return cg_callback_result(
        results->take_embedding(results->user, first, count, columns, p->embedding),
        "take_embedding");
}

static corregen_status open_prediction(prediction *p, const corregen_data *data, cg_arena *arena)
{
    const corregen_model *model = p->model;
    CG_TRY(cg_reader_open(&p->reader, model, p->device, data, arena));
    p->scores = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, model->reference.rows);
    p->joined = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, cg_joined_columns(model));
    p->embedding = cg_uses_graph(model)
                       ? CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, model->embedding_columns)
                       : p->joined;
    p->neighbors = CG_NEW_TABLE(arena, int32_t, CG_BLOCK_ROWS, model->neighbors);
    cg_verdict_allocate(&p->verdict, p->scores, arena);
    CG_TRY(cg_arena_status(arena));
    return cg_ledger_open(&p->ledger, &model->audit, data, p->results, arena);
}

static corregen_status predict_blocks(prediction *p, const corregen_data *data, cg_arena *arena)
{
    CG_TRY(open_prediction(p, data, arena));
    for (int64_t first = 0; first < data->rows; first += CG_BLOCK_ROWS) {
        const int64_t count = cg_min(CG_BLOCK_ROWS, data->rows - first);
        int64_t rows[CG_BLOCK_ROWS];
        for (int64_t i = 0; i < CG_BLOCK_ROWS; i++)
            rows[i] = first + i;
        CG_TRY(cg_reader_read(&p->reader, rows, count));
        if (cg_wants_audit(p->results) || cg_uses_graph(p->model))
            audit_block(p, first, count);
        if (wants_clusters(p->results))
            CG_TRY(cluster_block(p, first, count));
    }
    return cg_ledger_close(&p->ledger, p->device, arena);
}

corregen_status cg_predict(const corregen_model *model, const cg_device *device,
                           const corregen_data *data, const cg_known_rows *known,
                           const corregen_results *results)
{
    const int64_t cells = data->rows * model->embedding_columns;
    if (results->embedding && results->embedding_capacity < cells)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "the embedding needs room for %" PRId64 " floats, not %" PRId64, cells,
                       results->embedding_capacity);
    if (!wants_clusters(results) && !cg_wants_audit(results))
        return CORREGEN_OK;
    prediction p = {.model = model, .device = device, .results = results, .known = known};
    cg_arena arena = cg_arena_like(&model->arena);
    return cg_arena_release(&arena, predict_blocks(&p, data, &arena));
}

corregen_status corregen_model_predict(const corregen_model *model, const corregen_data *data,
                                       const corregen_settings *settings,
                                       const corregen_results *results)
{
    CG_TRY(cg_model_check_data(model, data));
    corregen_results wanted;
    CG_TRY(CG_IMPORT(&wanted, results));
    cg_settings values = *cg_model_values(model);
    cg_settings_adopt_runtime(&values, settings);
    cg_device device;
    CG_TRY(cg_device_init(&device, &values));
    return cg_predict(model, &device, data, NULL, &wanted);
}
