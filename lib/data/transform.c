#include "data/transform.h"

#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"

#include <math.h>

/* Outputs are capped, so that an extreme new row cannot overflow a network. */
#define LARGEST_OUTPUT 1e9

void cg_row_scratch_allocate(cg_row_scratch *scratch, int threads, const corregen_data *data,
                             cg_arena *arena)
{
    int64_t widest = 0;
    for (int view = 0; view < data->views; view++)
        widest = cg_max(widest, data->columns[view]);
    scratch->width = cg_divide_up(widest, 16) * 16; /* no cache line for two threads */
    scratch->columns = CG_NEW_TABLE(arena, int32_t, threads, scratch->width);
    scratch->values = CG_NEW_TABLE(arena, double, threads, scratch->width);
}

cg_entries cg_transform_elementwise(const cg_transform *transform, const corregen_matrix *matrix,
                                    int64_t row, const cg_row_scratch *scratch, int part)
{
    cg_entries e = {scratch->columns + part * scratch->width,
                    scratch->values + part * scratch->width, 0};
    e.count = cg_matrix_read_entries(matrix, row, e.columns, e.values);
    if (transform->kind == CG_PREPROCESS_ROOT || transform->kind == CG_PREPROCESS_TFIDF) {
#pragma omp simd
        for (int64_t i = 0; i < e.count; i++)
            e.values[i] = copysign(sqrt(fabs(e.values[i])), e.values[i]);
    }
    if (transform->kind == CG_PREPROCESS_TFIDF) {
        double squares = 0;
        for (int64_t i = 0; i < e.count; i++) {
            e.values[i] *= transform->idf[e.columns[i]];
            squares += e.values[i] * e.values[i];
        }
        for (int64_t i = 0; squares > 0 && i < e.count; i++)
            e.values[i] /= sqrt(squares);
    }
    if (transform->kind == CG_PREPROCESS_COUNTS) {
        double total = 0;
        for (int64_t i = 0; i < e.count; i++)
            total += fabs(e.values[i]);
        for (int64_t i = 0; i < e.count; i++)
            e.values[i] =
                copysign(log(1 + fabs(e.values[i]) / total * transform->median_total), e.values[i]);
    }
    return e;
}

void cg_transform_project(const cg_kernels *kernels, const cg_transform *transform,
                          cg_entries *entries, const double *basis, const double *origin,
                          int64_t width, double *out)
{
    for (int64_t i = 0; i < entries->count; i++)
        entries->values[i] *= transform->scale[entries->columns[i]];
    for (int64_t c = 0; c < width; c++)
        out[c] = -origin[c];
    kernels->sparse_project(entries, basis, width, out);
}

static float output(const cg_transform *transform, double value)
{
    const double scaled = value * transform->gain;
    if (transform->kind == CG_PREPROCESS_NONE || fabs(scaled) < LARGEST_OUTPUT)
        return (float)scaled;
    return (float)copysign(LARGEST_OUTPUT, scaled);
}

typedef struct transform_job {
    const cg_kernels *kernels;
    const cg_transform *transform;
    const cg_rows *rows;
    const cg_row_scratch *scratch;
    float *out;
} transform_job;

static void transform_row(const transform_job *job, int64_t place, int part, float *out)
{
    const cg_transform *t = job->transform;
    cg_entries entries = cg_transform_elementwise(t, &job->rows->matrix, place, job->scratch, part);
    if (t->components > 0) {
        _Alignas(64) double projected[CG_MAX_COMPONENTS];
        cg_transform_project(job->kernels, t, &entries, t->basis, t->origin, t->components,
                             projected);
        for (int64_t c = 0; c < t->components; c++)
            out[c] = output(t, projected[c]);
        return;
    }
    for (int64_t j = 0, next = 0; j < t->inputs; j++) {
        const double value =
            next < entries.count && entries.columns[next] == j ? entries.values[next++] : 0;
        out[j] = output(t, (value - t->mean[j]) * t->scale[j]);
    }
}

static void transform_range(void *context, int64_t begin, int64_t end, int part)
{
    const transform_job *job = context;
    const int64_t outputs = cg_transform_outputs(job->transform);
    for (int64_t i = begin; i < end; i++) {
        if (job->rows->places[i] < 0)
            cg_zero(job->out + i * outputs, outputs);
        else
            transform_row(job, job->rows->places[i], part, job->out + i * outputs);
    }
}

void cg_transform_rows(const cg_device *device, const cg_transform *transform, const cg_rows *rows,
                       const cg_row_scratch *scratch, float *out)
{
    transform_job job = {device->kernels, transform, rows, scratch, out};
    cg_parallel_ranges(device->threads, rows->count,
                       transform->inputs * (16 + transform->components), transform_range, &job);
}

void cg_transform_fields(cg_archive *archive, cg_transform *transform)
{
    cg_archive_integer(archive, &transform->kind, 0, CG_PREPROCESS_COUNTS);
    cg_archive_integer(archive, &transform->inputs, 1, CORREGEN_MAX_COLUMNS);
    cg_archive_integer(archive, &transform->components, 0, CG_MAX_COMPONENTS);
    cg_archive_real(archive, &transform->gain);
    if (transform->kind == CG_PREPROCESS_COUNTS)
        cg_archive_real(archive, &transform->median_total);
    CG_ARCHIVE_TABLE(archive, transform->idf, transform->kind == CG_PREPROCESS_TFIDF,
                     transform->inputs);
    CG_ARCHIVE_TABLE(archive, transform->mean, 1, transform->inputs);
    CG_ARCHIVE_TABLE(archive, transform->scale, 1, transform->inputs);
    CG_ARCHIVE_TABLE(archive, transform->basis, transform->inputs, transform->components);
    CG_ARCHIVE_TABLE(archive, transform->origin, 1, transform->components);
}
