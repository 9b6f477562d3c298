#include "cluster/local_means.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/random.h"
#include "data/mask.h"
#include "model/model.h"
#include "model/softmax.h"

#include <math.h>

enum {
    USUAL_ROWS = 16384, /* that are learned from */
    LEAST_QUOTA = 32    /* of a label */
};

#define NEVER (-1e30F) /* the weight of 1 for a label that is not given */

static int64_t width_of(const corregen_model *model)
{
    return model->fusion.columns + model->embedding.columns + 1;
}

int32_t cg_label_row(const cg_kernels *kernels, const corregen_model *model, const cg_flow *block,
                     int64_t row, float *probability)
{
    const int64_t fused = model->fusion.columns;
    const int64_t embedded = model->embedding.columns;
    int32_t best = -1;
    float top = NEVER;
    float sum = 0;
    for (int32_t label = 0; block->presence[row] && label < model->labels.count; label++) {
        const float *weights = model->labels.weights + label * width_of(model);
        const float logit =
            kernels->dot(weights, block->fused + row * fused, fused) +
            kernels->dot(weights + fused, block->embedding + row * embedded, embedded) +
            weights[fused + embedded];
        sum = logit > top ? sum * expf(top - logit) + 1 : sum + expf(logit - top);
        best = logit > top ? label : best;
        top = fmaxf(top, logit);
    }
    *probability = best < 0 ? NAN : 1 / sum;
    return best;
}

typedef struct lesson {
    const corregen_model *model;
    const int32_t *label;
    cg_strata strata;
    int64_t count;
    float *rows;
    int32_t *classes;
    float *weights;
} lesson;

/* A common label was drawn less often, so its rows count for more. */
static void take_block(void *context, const cg_flow *block)
{
    lesson *l = context;
    const int64_t fused = l->model->fusion.columns;
    const int64_t embedded = l->model->embedding.columns;
    for (int64_t i = 0; i < block->rows; i++, l->count++) {
        float *row = l->rows + l->count * width_of(l->model);
        cg_copy(row, block->fused + i * fused, fused);
        cg_copy(row + fused, block->embedding + i * embedded, embedded);
        row[fused + embedded] = 1;
        const int32_t label = l->classes[l->count] = l->label[block->numbers[i]];
        l->weights[l->count] = (float)fmax(1, l->strata.sizes[label] / (double)l->strata.quota);
    }
}

static corregen_status gather(lesson *l, const cg_device *device, const corregen_data *data,
                              cg_arena *scratch)
{
    cg_sample sample;
    CG_TRY(cg_sample_draw_evenly(data, &l->strata, scratch, &sample));
    int64_t *numbers = CG_NEW(scratch, int64_t, sample.count);
    l->rows = CG_NEW_TABLE(scratch, float, sample.count, width_of(l->model));
    l->classes = CG_NEW(scratch, int32_t, sample.count);
    l->weights = CG_NEW(scratch, float, sample.count);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0; i < sample.count; i++)
        numbers[i] = sample.rows[i];
    cg_random random = cg_random_stream(0, CG_RANDOM_SHUFFLE, 0);
    cg_random_draw(&random, numbers, sample.count, sample.count);
    return cg_visit_rows(l->model, device, data, &(cg_visit){numbers, sample.count, take_block, l},
                         scratch);
}

/* Says whether the label has enough distinct rows, and takes their weight away if not. */
static bool admit(const lesson *l, int32_t label)
{
    const int64_t width = width_of(l->model);
    const float *distinct[CG_LEAST_AVERAGED];
    int found = 0;
    for (int64_t i = 0; i < l->count && found < CG_LEAST_AVERAGED; i++)
        if (l->classes[i] == label)
            found = cg_add_if_distinct(distinct, found, l->rows + i * width, width, width);
    for (int64_t i = 0; found < CG_LEAST_AVERAGED && i < l->count; i++)
        l->weights[i] = l->classes[i] == label ? 0 : l->weights[i];
    return found == CG_LEAST_AVERAGED;
}

static corregen_status learn(lesson *l, const cg_settings *values, const corregen_data *data,
                             float *weights, cg_arena *scratch)
{
    const int32_t count = l->strata.count;
    const int64_t width = width_of(l->model);
    cg_device device;
    CG_TRY(cg_device_init(&device, values));
    device = cg_device_in_stage(&device, "labels");
    const cg_device reading = cg_device_in_part(&device, 0, 2);
    const cg_device fitting = cg_device_in_part(&device, 1, 2);
    bool *given = CG_NEW(scratch, bool, count);
    l->strata.sizes = CG_NEW(scratch, double, count);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_mask_shard(data, values, scratch, &data));
    CG_TRY(cg_model_for_batches(l->model, &reading, data, scratch, &l->model));
    CG_TRY(gather(l, &reading, data, scratch));
    bool any = false;
    for (int32_t label = 0; label < count; label++)
        any |= given[label] = admit(l, label);
    if (!any)
        return CG_FAIL(CORREGEN_ERROR_DATA, "no label has %d distinct rows", CG_LEAST_AVERAGED);
    CG_TRY(cg_fit_softmax(
        &fitting, &(cg_softmax_task){{l->rows, l->count, width}, l->classes, l->weights, count},
        scratch, weights));
    for (int32_t label = 0; label < count; label++)
        if (!given[label])
            weights[(label + 1) * width - 1] = NEVER;
    return CORREGEN_OK;
}

corregen_status corregen_model_keep_labels(corregen_model *model, const corregen_data *data,
                                           const int32_t *label, const char *const *names,
                                           int32_t count, const corregen_settings *settings)
{
    CG_TRY(cg_model_check_data(model, data));
    CG_REQUIRE(label);
    CG_REQUIRE(names);
    CG_TRY(cg_check_count(count, 1, CORREGEN_MAX_CLUSTERS, "the number of labels"));
    CG_TRY(cg_check_names(names, count, "label"));
    CG_TRY(cg_check_codes(label, data->rows, count, "label"));
    cg_labels kept = {.count = count};
    CG_TRY(cg_name_list_store(&kept.names, names, count, &model->arena));
    kept.weights = CG_NEW_TABLE(&model->arena, float, count, width_of(model));
    CG_TRY(cg_arena_status(&model->arena));
    cg_settings values = *cg_model_values(model);
    cg_settings_adopt_runtime(&values, settings);
    lesson l = {model, label,
                .strata = {label, count, cg_max(LEAST_QUOTA, USUAL_ROWS / count), NULL}};
    cg_arena scratch = cg_arena_like(&model->arena);
    CG_TRY(cg_arena_release(&scratch, learn(&l, &values, data, kept.weights, &scratch)));
    model->labels = kept;
    return CORREGEN_OK;
}

void cg_label_fields(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    cg_labels *labels = &model->labels;
    cg_archive_integer(archive, &labels->count, 0, CORREGEN_MAX_CLUSTERS);
    if (labels->count == 0)
        return;
    cg_name_list_fields(archive, &labels->names, labels->count);
    CG_ARCHIVE_TABLE(archive, labels->weights, labels->count, width_of(model));
    if (!labels->names.names)
        cg_archive_refuse(archive, "the labels have no names");
}
