/* The principal axes of a host's points, by the preprocessing's own PCA on all their rows. */
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/pca.h"
#include "data/transform_fit.h"

enum {
    PCA_ROUNDS = 8 /* more than preprocessing takes, where the weak axes fade anyway */
};

typedef struct outputs {
    int64_t count;
    float *axes;
    float *variances;
    float *coordinates;
} outputs;

/* Every row, as the one view of a sample. */
static corregen_status sample_all(const corregen_matrix *points, cg_arena *arena, cg_sample *sample)
{
    corregen_data *data = CG_NEW(arena, corregen_data, 1);
    cg_presence *presence = CG_NEW(arena, cg_presence, points->rows);
    int64_t *rows = CG_NEW(arena, int64_t, points->rows);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < points->rows; i++) {
        presence[i] = 1;
        rows[i] = i;
    }
    *data = (corregen_data){.views = 1,
                            .rows = points->rows,
                            .columns = {points->columns},
                            .in_memory = true,
                            .matrices = {*points},
                            .presence = presence};
    *sample = (cg_sample){.data = data, .rows = rows, .count = points->rows};
    return CORREGEN_OK;
}

/* The transform has the axes as its basis. Its gain keeps the products in float32's range. */
static corregen_status write_coordinates(const cg_transform *transform, const cg_sampled_view *view,
                                         cg_arena *arena, const outputs *out)
{
    const cg_sample *sample = view->sample;
    const int64_t found = transform->components;
    float *block = CG_NEW_TABLE(arena, float, CG_READ_ROWS, found);
    CG_TRY(cg_arena_status(arena));
    for (int64_t first = 0; first < sample->count; first += CG_READ_ROWS) {
        CG_TRY(cg_sampled_view_progress(view, 1));
        const cg_rows rows = {sample->data->matrices[0], sample->rows + first,
                              .count = cg_min(CG_READ_ROWS, sample->count - first)};
        cg_transform_rows(view->device, transform, &rows, view->scratch, block);
        for (int64_t i = 0; i < rows.count; i++)
            for (int64_t c = 0; c < out->count; c++)
                out->coordinates[(first + i) * out->count + c] =
                    c < found ? (float)(block[i * found + c] / transform->gain) : 0;
    }
    return CORREGEN_OK;
}

static void write_axes(const cg_transform *transform, const cg_pca *pca, const outputs *out)
{
    for (int64_t c = 0; c < out->count; c++) {
        const bool found = c < pca->count;
        if (out->variances)
            out->variances[c] =
                found ? (float)(pca->variances[c] / transform->gain / transform->gain) : 0;
        for (int64_t j = 0; out->axes && j < transform->inputs; j++)
            out->axes[c * transform->inputs + j] = found ? (float)pca->axes[j * pca->count + c] : 0;
    }
}

static corregen_status find_axes(const corregen_matrix *points, const cg_settings *settings,
                                 cg_arena *arena, const outputs *out)
{
    cg_device device;
    cg_sample sample;
    cg_row_scratch scratch;
    cg_transform transform;
    CG_TRY(cg_device_init(&device, settings));
    device = cg_device_in_stage(&device, "axes");
    CG_TRY(sample_all(points, arena, &sample));
    cg_row_scratch_allocate(&scratch, device.threads, sample.data, arena);
    CG_TRY(cg_transform_allocate(&transform, CG_PREPROCESS_CENTER, points->columns, out->count,
                                 arena));
    const cg_sampled_view view = {&device, &sample, 0, &scratch, .memory = arena};
    int64_t rows = 0;
    CG_TRY(cg_transform_fit_columns(&transform, &view, arena, &rows));
    cg_pca pca = {.count = transform.components,
                  .rounds = PCA_ROUNDS,
                  .random = cg_random_stream((uint64_t)settings->seed, CG_RANDOM_PCA, 0)};
    CG_TRY(cg_pca_fit(&pca, &transform, &view, rows, arena));
    write_axes(&transform, &pca, out);
    if (!out->coordinates)
        return CORREGEN_OK;
    for (int64_t i = 0; i < transform.inputs * pca.count; i++)
        transform.basis[i] = (float)pca.axes[i];
    cg_transform_update_origin(&transform);
    return write_coordinates(&transform, &view, arena, out);
}

corregen_status corregen_principal_axes(const corregen_matrix *points, int32_t count,
                                        const corregen_settings *settings,
                                        const corregen_allocator *allocator, float *axes,
                                        float *variances, float *coordinates)
{
    corregen_matrix matrix;
    CG_TRY(cg_matrix_import(&matrix, points, "the points"));
    CG_TRY(cg_check_count(matrix.rows, 1, CORREGEN_MAX_ROWS, "the number of points"));
    CG_TRY(cg_check_count(count, 1, CG_MAX_COMPONENTS, "the count of axes"));
    CG_TRY(cg_matrix_check_finite(&matrix, "the points"));
    const cg_settings values = cg_settings_values(settings);
    const outputs out = {count, axes, variances, coordinates};
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    return cg_arena_release(&arena, find_axes(&matrix, &values, &arena, &out));
}
