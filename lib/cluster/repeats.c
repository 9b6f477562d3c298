#include "cluster/repeats.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

enum {
    KEPT = 4,              /* of a set */
    USUAL_CLUSTERS = 6,    /* where the count is not known */
    SMALL_CLUSTER = 3,     /* a usual cluster is so many times as large */
    LARGEST_OF_A_PART = 24 /* more rows that share one view's row are a category */
};

#define SAME 1e-9F
#define NEAR 0.3F /* of the usual squared distance to the next row after so many */

typedef struct finder {
    const cg_device *device;
    const cg_parted_points *parted;
    const cg_repeat_task *task;
    int32_t *leaders; /* the first row of each row's set */
    uint64_t *keys;
} finder;

/* By direction alone, the rows of a far and rare cluster would all be near each other. */
enum {
    DIRECTION,
    UNSCALED,
    SPACES
};

static float gap_between(const finder *f, int space, int64_t a, int64_t b)
{
    const cg_points *points = space == DIRECTION ? &f->parted->points : &f->task->unscaled;
    return f->device->kernels->squared_distance(cg_point(points, a), cg_point(points, b),
                                                points->columns);
}

static float gap_to_neighbor(const finder *f, int space, const cg_neighbors *near, int64_t row,
                             int64_t rank)
{
    return gap_between(f, space, row, cg_max(0, near->found[row * near->wanted + rank]));
}

static float usual_gap(const finder *f, int space, const cg_neighbors *near)
{
    const int64_t rows = f->parted->points.rows;
    for (int64_t i = 0; i < rows; i++)
        f->keys[i] = cg_float_key(gap_to_neighbor(f, space, near, i, KEPT + 1), i);
    cg_sort_keys(f->keys, rows);
    return gap_to_neighbor(f, space, near, cg_key_item(f->keys[rows / 2]), KEPT + 1);
}

static bool are_repeats(const finder *f, int64_t a, int64_t b, const float reach[SPACES])
{
    return gap_between(f, DIRECTION, a, b) < reach[DIRECTION] &&
           gap_between(f, UNSCALED, a, b) <= reach[UNSCALED];
}

/* Only a row with enough others near it can be in a set that is too large. */
static corregen_status find_near_rows(const finder *f, cg_arena *scratch)
{
    const cg_points *points = &f->parted->points;
    const int64_t wanted = KEPT + 2;
    const cg_neighbors near = {wanted, CG_NEW_TABLE(scratch, int32_t, points->rows, wanted), NULL};
    int32_t *leaders = CG_NEW(scratch, int32_t, points->rows);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_index_search(&(cg_index){.points = *points}, f->device, points, near, scratch));
    const float reach[SPACES] = {NEAR * usual_gap(f, DIRECTION, &near),
                                 NEAR * usual_gap(f, UNSCALED, &near)};
    for (int32_t i = 0, count = 0; i < points->rows; i++) {
        f->leaders[i] = i;
        if (!(gap_to_neighbor(f, DIRECTION, &near, i, KEPT) < reach[DIRECTION]))
            continue;
        int32_t k = 0;
        while (k < count && !are_repeats(f, i, leaders[k], reach))
            k++;
        if (k == count)
            leaders[count++] = i;
        f->leaders[i] = leaders[k];
    }
    return CORREGEN_OK;
}

/* Equal parts have equal sums, so the sort brings them together. An absent part is zero. */
static void find_same_parts(const finder *f, int part)
{
    const cg_points own = {f->task->own_parts[part], f->parted->points.rows,
                           f->parted->widths[part]};
    for (int64_t i = 0; i < own.rows; i++)
        f->keys[i] = cg_float_key(f->device->kernels->sum(cg_point(&own, i), own.columns), i);
    cg_sort_keys(f->keys, own.rows);
    for (int64_t i = 0; i < own.rows; i++) {
        const int32_t row = cg_key_item(f->keys[i]);
        const int32_t before = i > 0 ? cg_key_item(f->keys[i - 1]) : row;
        const float *values = cg_point(&own, row);
        const bool repeats = i > 0 && f->device->kernels->dot(values, values, own.columns) > 0 &&
                             f->device->kernels->squared_distance(values, cg_point(&own, before),
                                                                  own.columns) < SAME;
        f->leaders[row] = repeats ? f->leaders[before] : row;
    }
}

/* Leaves the rows that stay in `kept`, and returns their count. */
static int64_t thin(const finder *f, int64_t largest, int64_t staying, int32_t *kept, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        f->keys[i] = cg_key((uint32_t)f->leaders[kept[i]], kept[i]);
    cg_sort_keys(f->keys, count);
    int64_t left = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && cg_key_number(f->keys[end]) == cg_key_number(f->keys[first]))
            end++;
        const int64_t last = end - first > largest ? end : cg_min(end, first + staying);
        for (int64_t i = first; i < last; i++)
            f->keys[left++] = (uint64_t)cg_key_item(f->keys[i]);
    }
    cg_sort_keys(f->keys, left);
    for (int64_t i = 0; i < left; i++)
        kept[i] = cg_key_item(f->keys[i]);
    return left;
}

static corregen_status thin_all(finder *f, cg_arena *scratch, int32_t *kept, int64_t *count)
{
    const int64_t rows = *count = f->parted->points.rows;
    const int64_t clusters = f->task->clusters;
    const int64_t largest = rows / SMALL_CLUSTER / (clusters > 0 ? clusters : USUAL_CLUSTERS);
    for (int32_t i = 0; i < rows; i++)
        kept[i] = i;
    if (largest <= KEPT)
        return CORREGEN_OK;
    f->leaders = CG_NEW(scratch, int32_t, rows);
    f->keys = CG_NEW(scratch, uint64_t, rows);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(find_near_rows(f, scratch));
    *count = thin(f, largest, KEPT, kept, *count);
    for (int part = 0; part < f->parted->parts; part++) {
        find_same_parts(f, part);
        *count = thin(f, cg_min(largest, LARGEST_OF_A_PART), 1, kept, *count);
    }
    return CORREGEN_OK;
}

corregen_status cg_thin_repeats(const cg_device *device, const cg_repeat_task *task,
                                const cg_arena *memory, int32_t *kept, int64_t *count)
{
    cg_arena scratch = cg_arena_like(memory);
    finder f = {device, &task->parted, .task = task};
    return cg_arena_release(&scratch, thin_all(&f, &scratch, kept, count));
}
