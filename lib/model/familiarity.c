#include "cluster/local_means.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"
#include "model/model.h"
#include "survey/batched_rows.h"

#include <math.h>

enum {
    LEAST_ANCHORS = 16,
    MOST_ANCHORS = 128,
    ROWS_OF_AN_ANCHOR = 40, /* with fewer, new rows would stray farther than the fit's */
    LEAST_ROWS = 20,
    SURROUNDINGS = 48,
    LEADING_COLUMNS =
        16 /* a column this far down counts half, since the later ones are mostly noise */
};

#define STRAY_SHARE  0.03 /* of the fit's rows that may lie past the limit */
#define LEAST_LIMIT  1.8  /* in units of the top tenth: where few Gaussian rows lie */
#define MEAN_LIMIT   1.0  /* in the same units */
#define FEW_ROWS     20.0 /* the extremes of so few say little, and the limit widens */
#define ROUNDING     1e-5F
#define LEAST_SQUARE 1e-4 /* a sketch's components have a mean square of 1 */
#define LEAST_UNIT   0.05

static int64_t nearest_of(const cg_kernels *kernels, const cg_points *anchors, const float *sketch)
{
    int64_t nearest = 0;
    float least = INFINITY;
    for (int64_t k = 0; k < anchors->rows; k++) {
        const float distance =
            kernels->squared_distance(sketch, cg_point(anchors, k), anchors->columns);
        nearest = distance < least ? k : nearest;
        least = fminf(least, distance);
    }
    return nearest;
}

static float log_distance(const cg_kernels *kernels, const cg_familiar_view *v, const float *sketch)
{
    const float *anchor = cg_point(&v->anchors, nearest_of(kernels, &v->anchors, sketch));
    float sum = 1;
#pragma omp simd reduction(+ : sum)
    for (int64_t c = 0; c < v->anchors.columns; c++)
        sum += v->precisions[c] * (sketch[c] - anchor[c]) * (sketch[c] - anchor[c]);
    return logf(sum);
}

static bool is_of_the_fit(const cg_familiar_view *v, float distance)
{
    for (int64_t i = 0; i < v->outlier_count; i++)
        if (fabsf(v->outliers[i] - distance) <= ROUNDING)
            return true;
    return false;
}

/* `distances` has an entry for each view, which is NaN where there is none. */
static double straying_of(const corregen_model *model, const float *distances)
{
    double sum = 0;
    double count = 0;
    for (int view = 0; view < model->views; view++) {
        const cg_familiar_view *v = &model->familiarity.views[view];
        sum += isnan(distances[view]) ? 0 : (distances[view] - v->median) / v->unit;
        count += !isnan(distances[view]);
    }
    return sum / sqrt(fmax(1, count));
}

static void measure_row(const cg_kernels *kernels, const corregen_model *model, const cg_flow *flow,
                        int64_t row, float *distances)
{
    for (int view = 0; view < model->views; view++) {
        const cg_familiar_view *v = &model->familiarity.views[view];
        const bool known = v->anchors.rows > 0 && cg_has_view(flow->presence[row], view);
        distances[view] =
            known ? log_distance(kernels, v, flow->sketches[view] + row * v->anchors.columns) : NAN;
    }
}

static bool lies_among_strays(const corregen_model *model, const cg_pass *pass, int64_t row)
{
    const int32_t batch = cg_batch_of(pass->data, pass->block.numbers[row]);
    float distances[CORREGEN_MAX_VIEWS];
    for (int view = 0; view < model->views; view++) {
        const cg_surroundings *all = model->familiarity.views[view].of_batch;
        distances[view] = NAN;
        if (batch < 0 || !all || all[batch].centers.rows == 0 ||
            !cg_has_view(pass->block.presence[row], view))
            continue;
        const cg_points *centers = &all[batch].centers;
        distances[view] = all[batch].distances[nearest_of(
            pass->device.kernels, centers, pass->block.sketches[view] + row * centers->columns)];
    }
    return straying_of(model, distances) > MEAN_LIMIT * model->familiarity.usual;
}

bool cg_is_unfamiliar(const corregen_model *model, const cg_pass *pass, int64_t row)
{
    const cg_familiarity *f = &model->familiarity;
    float distances[CORREGEN_MAX_VIEWS];
    if (f->limit == 0 || !pass->block.sketches[0])
        return false;
    if (lies_among_strays(model, pass, row))
        return true;
    measure_row(pass->device.kernels, model, &pass->block, row, distances);
    if (straying_of(model, distances) <= f->limit)
        return false;
    for (int view = 0; view < model->views; view++)
        if (is_of_the_fit(&f->views[view], distances[view]))
            distances[view] = (float)f->views[view].median;
    return straying_of(model, distances) > f->limit;
}

/* ---- New batches ---- */

static corregen_status survey_batch(const cg_device *device, const cg_familiar_view *v,
                                    const cg_points *rows, cg_arena *arena, cg_surroundings *found)
{
    float sizes[SURROUNDINGS] = {0};
    found->distances = CG_NEW(arena, float, SURROUNDINGS);
    CG_TRY(cg_find_anchors(device, rows, SURROUNDINGS, arena, &found->centers));
    for (int64_t i = 0; found->centers.rows > 0 && i < rows->rows; i++) {
        const int64_t k = nearest_of(device->kernels, &found->centers, cg_point(rows, i));
        found->distances[k] +=
            (log_distance(device->kernels, v, cg_point(rows, i)) - found->distances[k]) /
            ++sizes[k];
    }
    return CORREGEN_OK;
}

static corregen_status survey_view(const cg_device *device, const corregen_data *data,
                                   const cg_correction *correction, const cg_batched_rows *rows,
                                   cg_arena *arena, cg_familiar_view *v)
{
    v->of_batch = CG_NEW(arena, cg_surroundings, data->batches.count);
    CG_TRY(cg_arena_status(arena));
    for (int64_t place = 0; place < rows->count; place++) {
        const cg_points batch = cg_rows_of_batch(rows, place);
        const uint64_t *key = &data->batches.keys[rows->batches[place]];
        for (int64_t i = 0; i < batch.rows; i++)
            cg_shift_row(device->kernels, correction, key, (float *)cg_point(&batch, i),
                         batch.columns);
        CG_TRY(survey_batch(device, v, &batch, arena, &v->of_batch[rows->batches[place]]));
    }
    return CORREGEN_OK;
}

corregen_status cg_survey_new_batches(corregen_model *model, const cg_device *device,
                                      const corregen_data *data, cg_arena *arena)
{
    const cg_device in_place = cg_device_in_place(device);
    cg_transform *sketches[CORREGEN_MAX_VIEWS] = {0};
    cg_batched_rows rows[CORREGEN_MAX_VIEWS];
    for (int view = 0; view < model->views; view++)
        if (model->familiarity.views[view].anchors.rows > 0)
            sketches[view] = &model->audit.readings[view].parts[CG_SKETCH];
    CG_TRY(cg_read_batched_rows(&in_place, data, true, sketches, arena, rows));
    for (int view = 0; view < model->views; view++)
        if (sketches[view])
            CG_TRY(survey_view(&in_place, data, &sketches[view]->correction, &rows[view], arena,
                               &model->familiarity.views[view]));
    return CORREGEN_OK;
}

/* ---- Fitting ---- */

static void set_scale(const cg_kernels *kernels, cg_familiar_view *v, const cg_points *rows,
                      double *room)
{
    for (int64_t i = 0; i < rows->rows; i++) {
        const float *sketch = cg_point(rows, i);
        const float *anchor = cg_point(&v->anchors, nearest_of(kernels, &v->anchors, sketch));
        for (int64_t c = 0; c < rows->columns; c++)
            v->precisions[c] += (sketch[c] - anchor[c]) * (sketch[c] - anchor[c]);
    }
    for (int64_t c = 0; c < rows->columns; c++)
        v->precisions[c] = (float)(1 / (v->precisions[c] / (double)rows->rows + LEAST_SQUARE) /
                                   (1 + (double)c / LEADING_COLUMNS));
    for (int64_t i = 0; i < rows->rows; i++)
        room[i] = log_distance(kernels, v, cg_point(rows, i));
    /* A row pulls its own anchor towards it, and a new row does not. */
    const double pull = (double)v->anchors.rows / (double)rows->rows;
    const double median = cg_median(room, rows->rows);
    v->median = median + 2 * pull;
    v->unit = fmax(LEAST_UNIT, cg_quantile(room, rows->rows, 0.9) - median);
}

static corregen_status fit_view(corregen_model *model, const cg_fitting *fitting, int view,
                                double *room, cg_arena *scratch)
{
    const cg_flow *reference = &fitting->reference;
    const cg_device device = cg_device_in_place(&fitting->device);
    const int64_t width = cg_sketch_width(model, view);
    cg_familiar_view *v = &model->familiarity.views[view];
    float *present = CG_NEW_TABLE(scratch, float, reference->rows, width);
    CG_TRY(cg_arena_status(scratch));
    cg_points rows = {present, 0, width};
    for (int64_t i = 0; i < reference->rows; i++)
        if (cg_has_view(reference->presence[i], view))
            cg_copy(present + rows.rows++ * width, reference->sketches[view] + i * width, width);
    if (rows.rows < LEAST_ROWS)
        return CORREGEN_OK;
    const int64_t clusters = cg_model_values(model)->clusters;
    const int64_t wanted = cg_max(clusters, cg_min(cg_max(LEAST_ANCHORS, 2 * clusters),
                                                   cg_divide_up(rows.rows, ROWS_OF_AN_ANCHOR)));
    v->precisions = CG_NEW(&model->arena, float, width);
    CG_TRY(
        cg_find_anchors(&device, &rows, cg_min(MOST_ANCHORS, wanted), &model->arena, &v->anchors));
    if (v->anchors.rows > 0)
        set_scale(device.kernels, v, &rows, room);
    return CORREGEN_OK;
}

/* However its views are paired, a row past the limit has one that strays by its share of that. */
static corregen_status keep_outliers(corregen_model *model, const float *distances, int64_t rows)
{
    cg_familiarity *f = &model->familiarity;
    for (int view = 0; view < model->views; view++) {
        cg_familiar_view *v = &f->views[view];
        v->outliers = CG_NEW(&model->arena, float, rows);
        CG_TRY(cg_arena_status(&model->arena));
        for (int64_t i = view; i < rows * model->views; i += model->views)
            if (distances[i] > v->median + v->unit * f->limit / sqrt(model->views))
                v->outliers[v->outlier_count++] = distances[i];
    }
    return CORREGEN_OK;
}

corregen_status cg_fit_familiarity(corregen_model *model, const cg_fitting *fitting,
                                   cg_arena *scratch)
{
    const int64_t rows = fitting->reference.rows;
    if (!fitting->reference.sketches[0])
        return CORREGEN_OK;
    double *room = CG_NEW(scratch, double, rows);
    float *distances = CG_NEW_TABLE(scratch, float, rows, model->views);
    CG_TRY(cg_arena_status(scratch));
    for (int view = 0; view < model->views; view++)
        CG_TRY(fit_view(model, fitting, view, room, scratch));
    for (int64_t i = 0; i < rows; i++) {
        measure_row(fitting->device.kernels, model, &fitting->reference, i,
                    distances + i * model->views);
        room[i] = straying_of(model, distances + i * model->views);
    }
    model->familiarity.usual = fmax(1, cg_quantile(room, rows, 0.9));
    model->familiarity.limit =
        (1 + FEW_ROWS / (double)rows) *
        fmax(LEAST_LIMIT * model->familiarity.usual, cg_quantile(room, rows, 1 - STRAY_SHARE));
    return keep_outliers(model, distances, rows);
}

void cg_familiarity_fields(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    cg_archive_real(archive, &model->familiarity.limit);
    cg_archive_real(archive, &model->familiarity.usual);
    for (int view = 0; model->familiarity.limit != 0 && view < model->views; view++) {
        cg_familiar_view *v = &model->familiarity.views[view];
        cg_archive_points(archive, &v->anchors, MOST_ANCHORS, cg_sketch_width(model, view));
        CG_ARCHIVE_TABLE(archive, v->precisions, v->anchors.rows > 0, cg_sketch_width(model, view));
        cg_archive_real(archive, &v->median);
        cg_archive_real(archive, &v->unit);
        cg_archive_integer(archive, &v->outlier_count, 0, INT32_MAX);
        CG_ARCHIVE_TABLE(archive, v->outliers, 1, v->outlier_count);
    }
}
