/* A row's remoteness is its squared distance to the second nearest of a few random landmarks, as
 * the nearest may be of its own rare cluster. Each view is measured alone, so a wrong pair is not
 * far. */
#include "data/far_rows.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/points.h"
#include "core/random.h"
#include "index/index.h"
#include "index/shortlist.h"
#include "kernels/products.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    LANDMARKS = 256,
    ROWS_AT_ONCE = 256
};

#define LEAST_REMOTENESS 1.5F /* of a far row, over the mean */

typedef struct sweep {
    const cg_device *device;
    const corregen_data *data;
    cg_sample sample;
    cg_row_scratch row_scratch;
    float *remoteness; /* of each row, the largest of its views' */
    float *distances;  /* of each row in the view in hand */
    float *products;
} sweep;

/* Of scores by distance. 0 without two landmarks. */
static float second_distance(const cg_kernels *kernels, float *scores, int64_t count,
                             float own_square)
{
    const float best = kernels->maximum(scores, count);
    const int64_t nearest =
        kernels->first_above(scores, count, best - fabsf(best) * FLT_EPSILON - FLT_MIN);
    scores[cg_min(nearest, count - 1)] = -INFINITY;
    const float next = kernels->maximum(scores, count);
    return isinf(next) ? 0 : own_square - 2 * next;
}

static corregen_status measure_view(sweep *s, const cg_device *device,
                                    const cg_transform *transform, int view, cg_arena *scratch)
{
    const cg_kernels *kernels = device->kernels;
    const int64_t columns = cg_transform_outputs(transform);
    const int64_t count = s->sample.count;
    float *landmarks = CG_NEW_TABLE(scratch, float, count, columns);
    float *block = CG_NEW_TABLE(scratch, float, ROWS_AT_ONCE, columns);
    CG_TRY(cg_arena_status(scratch));
    int64_t places[LANDMARKS + ROWS_AT_ONCE];
    float biases[LANDMARKS];
    cg_rows raw;
    CG_TRY(cg_data_read(s->sample.data, view, s->sample.rows, count, places, &raw));
    cg_transform_rows(device, transform, &raw, &s->row_scratch, landmarks);
    for (int64_t j = 0; j < count; j++)
        biases[j] =
            places[j] < 0
                ? -INFINITY
                : -kernels->dot(landmarks + j * columns, landmarks + j * columns, columns) / 2;

    double sum = 0;
    int64_t present = 0;
    for (int64_t first = 0; first < s->data->rows; first += ROWS_AT_ONCE) {
        const int64_t rows = cg_min(ROWS_AT_ONCE, s->data->rows - first);
        CG_TRY(cg_progress(device, first, s->data->rows));
        CG_TRY(cg_data_read_run(s->data, view, first, rows, places, &raw));
        cg_transform_rows(device, transform, &raw, &s->row_scratch, block);
        kernels->repeat_row(s->products, biases, rows, count);
        cg_add_stable_product(device, CG_ABT, rows, count, columns, block, landmarks, s->products);
        for (int64_t i = 0; i < rows; i++) {
            const float *row = block + i * columns;
            s->distances[first + i] = places[i] < 0
                                          ? 0
                                          : second_distance(kernels, s->products + i * count, count,
                                                            kernels->dot(row, row, columns));
            sum += s->distances[first + i];
            present += places[i] >= 0;
        }
    }
    for (int64_t i = 0; i < s->data->rows && sum > 0; i++)
        s->remoteness[i] =
            fmaxf(s->remoteness[i], s->distances[i] * (float)((double)present / sum));
    return CORREGEN_OK;
}

static int by_number(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static corregen_status find(sweep *s, const cg_transform *transforms, uint64_t seed,
                            cg_arena *scratch, int64_t *rows, int64_t *count)
{
    const corregen_data *data = s->data;
    CG_TRY(cg_sample_draw(data, LANDMARKS, seed, scratch, &s->sample));
    cg_row_scratch_allocate(&s->row_scratch, s->device->threads, data, scratch);
    s->remoteness = CG_NEW(scratch, float, data->rows);
    s->distances = CG_NEW(scratch, float, data->rows);
    s->products = CG_NEW_TABLE(scratch, float, ROWS_AT_ONCE, LANDMARKS);
    const cg_shortlist farthest = {CG_NEW(scratch, float, *count), CG_NEW(scratch, int32_t, *count),
                                   *count};
    CG_TRY(cg_arena_status(scratch));
    for (int view = 0; view < data->views; view++) {
        const cg_device part = cg_device_in_part(s->device, view, data->views);
        CG_TRY(measure_view(s, &part, &transforms[view], view, scratch));
    }
    cg_shortlist_clear(&farthest);
    cg_shortlist_offer(s->device->kernels, &farthest, s->remoteness, data->rows, 0);
    for (*count = 0; *count < farthest.length && farthest.scores[*count] > LEAST_REMOTENESS;
         ++*count)
        rows[*count] = farthest.places[*count];
    qsort(rows, (size_t)*count, sizeof *rows, by_number);
    return CORREGEN_OK;
}

corregen_status cg_find_far_rows(const cg_device *device, const corregen_data *data,
                                 const cg_transform *transforms, int64_t most, uint64_t seed,
                                 cg_arena *arena, cg_kept_rows *far)
{
    int64_t *rows = CG_NEW(arena, int64_t, most);
    CG_TRY(cg_arena_status(arena));
    *far = (cg_kept_rows){rows, most};
    sweep s = {.device = device, .data = data};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, find(&s, transforms, seed, &scratch, rows, &far->count));
}
