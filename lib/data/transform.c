#include "data/transform.h"

#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "data/missing.h"
#include "kernels/products.h"

#include <float.h>
#include <math.h>

/* An extreme new row is capped, so that it overflows neither the projection nor a network. */
#define LARGEST_INPUT  1e15F
#define LARGEST_OUTPUT 1e9F

static void take_roots(double *values, int64_t count)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        values[i] = copysign(sqrt(fabs(values[i])), values[i]);
}

static void weight_to_unit_length(const double *weights, const cg_row *row)
{
    double squares = 0;
    for (int64_t i = 0; i < row->count; i++) {
        row->values[i] *= weights[cg_row_column(row, i)];
        squares += row->values[i] * row->values[i];
    }
    const double factor = squares > 0 ? 1 / sqrt(squares * cg_row_missing_factor(row)) : 0;
    for (int64_t i = 0; i < row->count; i++)
        row->values[i] *= factor;
}

static double total_of(const cg_row *row)
{
    double total = 0;
    for (int64_t i = 0; i < row->count; i++)
        total += fabs(row->values[i]);
    return total * cg_row_missing_factor(row);
}

static void take_logs_at_total(double wanted, const cg_row *row)
{
    const double total = total_of(row);
    const double factor = total > 0 ? fmin(wanted / total, DBL_MAX) : 0;
    for (int64_t i = 0; i < row->count; i++)
        row->values[i] = copysign(log(1 + factor * fabs(row->values[i])), row->values[i]);
}

void cg_transform_elementwise(const cg_transform *transform, cg_row *row)
{
    if (transform->kind == CG_PREPROCESS_ROOT || transform->kind == CG_PREPROCESS_TFIDF)
        take_roots(row->values, row->count);
    if (transform->kind == CG_PREPROCESS_TFIDF)
        weight_to_unit_length(transform->idf, row);
    if (transform->kind == CG_PREPROCESS_COUNTS)
        take_logs_at_total(transform->median_total, row);
    for (int64_t i = 0; i < row->missing_count; i++)
        row->values[row->missing[i]] = transform->mean[cg_row_column(row, row->missing[i])];
}

void cg_transform_center(const cg_transform *transform, cg_row *row)
{
    cg_row_make_dense(row);
    double *values = row->values;
    const double *mean = transform->mean;
    const double *scale = transform->scale;
    const double gain = transform->gain;
#pragma omp simd
    for (int64_t j = 0; j < row->width; j++)
        values[j] = (values[j] - mean[j]) * scale[j] * gain;
}

static inline float capped(double value, float cap)
{
    const float rounded = (float)value;
    const float below = rounded < cap ? rounded : cap;
    return below > -cap ? below : -cap;
}

void cg_transform_center_floats(const cg_transform *transform, cg_row *row, float cap, float *out)
{
    cg_row_make_dense(row);
    const double *values = row->values;
    const double *mean = transform->mean;
    const double *scale = transform->scale;
    const double gain = transform->gain;
#pragma omp simd
    for (int64_t j = 0; j < row->width; j++)
        out[j] = capped((values[j] - mean[j]) * scale[j] * gain, cap);
}

static void write_projection(const double *projected, int64_t count, float *out)
{
    for (int64_t c = 0; c < count; c++)
        out[c] = capped(projected[c], LARGEST_OUTPUT);
}

void cg_transform_update_origin(const cg_transform *transform)
{
    const int64_t components = transform->components;
    for (int64_t c = 0; c < components; c++)
        transform->origin[c] = 0;
    for (int64_t j = 0; components > 0 && j < transform->inputs; j++) {
        const double mean = transform->mean[j] * transform->scale[j];
        for (int64_t c = 0; c < components; c++)
            transform->origin[c] += mean * transform->basis[j * components + c];
    }
}

typedef struct job {
    cg_device device; /* serial */
    const cg_transform *transform;
    const cg_rows *rows;
    const cg_row_scratch *scratch;
    float *out;
} job;

static cg_row read_row(const job *j, int64_t i, int part)
{
    cg_row row = cg_row_read(&j->rows->matrix, j->rows->places[i], j->scratch, part);
    cg_transform_elementwise(j->transform, &row);
    return row;
}

/* The usual row in one pass: floats that are all there and mostly not zero, and only centred. */
static bool center_quickly(const job *j, int64_t i, float cap, float *out)
{
    enum {
        ROWS_AHEAD = 4,
        LINE_FLOATS = 16
    };
    const cg_transform *t = j->transform;
    const corregen_matrix *matrix = &j->rows->matrix;
    const float *row = cg_matrix_float_row(matrix, j->rows->places[i]);
    if (!row || matrix->missing_value ||
        (t->kind != CG_PREPROCESS_CENTER && t->kind != CG_PREPROCESS_STANDARDIZE))
        return false;
    const int64_t later = j->rows->places[cg_min(i + ROWS_AHEAD, j->rows->count - 1)];
    for (int64_t c = 0; later >= 0 && c < cg_min(t->inputs, 512); c += LINE_FLOATS)
        __builtin_prefetch(cg_matrix_float_row(matrix, later) + c);
    return 2 * j->device.kernels->center_row(&(cg_centering){t->mean, t->scale, t->gain, cap}, row,
                                             t->inputs, out) >
           t->inputs;
}

static void keep_columns(void *context, int64_t begin, int64_t end, int part)
{
    const job *j = context;
    const cg_transform *t = j->transform;
    for (int64_t i = begin; i < end; i++) {
        float *out = j->out + i * t->inputs;
        if (j->rows->places[i] < 0) {
            cg_zero(out, t->inputs);
            continue;
        }
        if (center_quickly(j, i, LARGEST_OUTPUT, out))
            continue;
        cg_row row = read_row(j, i, part);
        if (!cg_transform_is_identity(t)) {
            cg_transform_center_floats(t, &row, LARGEST_OUTPUT, out);
            continue;
        }
        cg_row_make_dense(&row);
#pragma omp simd
        for (int64_t column = 0; column < t->inputs; column++)
            out[column] = (float)row.values[column];
    }
}

/* In double, because the row and the mean may cancel. */
static void project_sparse(const job *j, const cg_row *row, double *projected)
{
    const cg_transform *t = j->transform;
    for (int64_t c = 0; c < t->components; c++)
        projected[c] = -t->origin[c] * t->gain;
    for (int64_t i = 0; i < row->count; i++) {
        const int64_t column = row->columns[i];
        j->device.kernels->accumulate(projected, t->basis + column * t->components,
                                      row->values[i] * t->scale[column] * t->gain, t->components);
    }
}

/* Dense rows that wait for one product. */
typedef struct block {
    float *inputs;
    float *projections;
    int64_t count;
    int64_t rows[CG_MOST_BLOCK_ROWS];
} block;

/* Leaves the projection of the block's last row in `projected`. */
static void project_block(const job *j, block *b, double *projected)
{
    const cg_transform *t = j->transform;
    cg_stable_product(&j->device, CG_AB, b->count, t->components, t->inputs, b->inputs, t->basis,
                      b->projections);
    for (int64_t i = 0; i < b->count; i++) {
        const float *own = b->projections + i * t->components;
        float *out = j->out + b->rows[i] * t->components;
#pragma omp simd
        for (int64_t c = 0; c < t->components; c++)
            out[c] = capped(own[c], LARGEST_OUTPUT);
    }
    for (int64_t c = 0; b->count > 0 && c < t->components; c++)
        projected[c] = b->projections[(b->count - 1) * t->components + c];
    b->count = 0;
}

static void project_rows(void *context, int64_t begin, int64_t end, int part)
{
    const job *j = context;
    const cg_transform *t = j->transform;
    const cg_row_scratch *s = j->scratch;
    block b = {.inputs = s->block + part * s->block_rows * s->width,
               .projections = s->projections + part * s->block_rows * s->most_components};
    _Alignas(64) double projected[CG_MAX_COMPONENTS];
    for (int64_t i = begin; i < end; i++) {
        float *out = j->out + i * t->components;
        if (j->rows->places[i] < 0) {
            cg_zero(out, t->components);
            continue;
        }
        if (center_quickly(j, i, LARGEST_INPUT, b.inputs + b.count * t->inputs)) {
            b.rows[b.count++] = i;
            if (b.count == s->block_rows)
                project_block(j, &b, projected);
            continue;
        }
        cg_row row = read_row(j, i, part);
        if (cg_row_is_very_sparse(&row)) {
            project_sparse(j, &row, projected);
            write_projection(projected, t->components, out);
        } else {
            cg_transform_center_floats(t, &row, LARGEST_INPUT, b.inputs + b.count * t->inputs);
            b.rows[b.count++] = i;
            /* The list of missing cells lasts only until the next read. */
            if (b.count == s->block_rows || row.missing_count > 0)
                project_block(j, &b, projected);
        }
        if (row.missing_count > 0) {
            cg_fill_missing(j->device.kernels, t, &row, projected);
            write_projection(projected, t->components, out);
        }
    }
    project_block(j, &b, projected);
}

float cg_row_depth(const cg_transform *transform, const cg_rows *rows, int64_t i,
                   const cg_row_scratch *scratch, int part)
{
    if (transform->kind != CG_PREPROCESS_COUNTS || transform->components == 0)
        return 0;
    const cg_row row = cg_row_read(&rows->matrix, rows->places[i], scratch, part);
    const double ratio = total_of(&row) / transform->median_total;
    return ratio > 0 && isfinite(ratio) ? (float)log(ratio) : 0;
}

static void transform_range(void *context, int64_t begin, int64_t end, int part)
{
    const job *j = context;
    const cg_correction *correction = &j->transform->correction;
    const int64_t width = cg_transform_outputs(j->transform);
    (j->transform->components > 0 ? project_rows : keep_columns)(context, begin, end, part);
    for (int64_t i = begin; correction->fitted.count + correction->mapped.count > 0 && i < end;
         i++) {
        float *out = j->out + i * width;
        if (j->rows->places[i] < 0)
            continue;
        if (correction->slopes)
            j->device.kernels->combine(out, 1, out,
                                       -cg_row_depth(j->transform, j->rows, i, j->scratch, part),
                                       correction->slopes, width);
        const int32_t batch =
            cg_batch_of(j->rows->data, j->rows->numbers ? j->rows->numbers[i] : j->rows->first + i);
        cg_shift_row(j->device.kernels, correction,
                     batch < 0 ? NULL : &j->rows->data->batches.keys[batch], out, width);
    }
}

void cg_transform_rows(const cg_device *device, const cg_transform *transform, const cg_rows *rows,
                       const cg_row_scratch *scratch, float *out)
{
    job j = {cg_device_serial(device), transform, rows, scratch, out};
    cg_parallel_ranges(device->threads, rows->count,
                       transform->inputs * (8 + transform->components / 16), transform_range, &j);
}
