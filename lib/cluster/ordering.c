#include "cluster/ordering.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

#include <math.h>

enum {
    ROUNDS = 3,
    MOST_PENDING = 128
};

typedef struct halver {
    const cg_kernels *kernels;
    const cg_points *points;
    int64_t run;
    float *direction;
    uint64_t *keys;
} halver;

typedef struct span {
    int32_t *rows;
    int64_t count;
} span;

static const float *farthest_from(const halver *h, span s, const float *point)
{
    const float *farthest = point;
    float most = 0;
    for (int64_t i = 0; i < s.count; i++) {
        const float *other = cg_point(h->points, s.rows[i]);
        const float distance = h->kernels->squared_distance(point, other, h->points->columns);
        farthest = distance > most ? other : farthest;
        most = fmaxf(most, distance);
    }
    return farthest;
}

static float projection_of(const halver *h, int32_t row)
{
    return h->kernels->dot(h->direction, cg_point(h->points, row), h->points->columns);
}

/* Sorts along the direction, and returns the cut that leaves its sides' means farthest apart for
 * their sizes. Neither side is under an eighth, which bounds the depth. */
static int64_t find_cut(const halver *h, span s)
{
    double total = 0;
    for (int64_t i = 0; i < s.count; i++) {
        const float projection = projection_of(h, s.rows[i]);
        h->keys[i] = cg_float_key(projection, s.rows[i]);
        total += projection;
    }
    cg_sort_keys(h->keys, s.count);
    int64_t cut = cg_max(1, s.count / h->run / 2) * h->run;
    double most = 0;
    double deviation = 0;
    for (int64_t first = 1; first <= s.count; first++) {
        s.rows[first - 1] = cg_key_item(h->keys[first - 1]);
        deviation += projection_of(h, s.rows[first - 1]) - total / (double)s.count;
        const int64_t smaller = cg_min(first, s.count - first);
        if (first % h->run != 0 || smaller < cg_max(h->run, s.count / 8))
            continue;
        const double gain = deviation * deviation / (double)(first * (s.count - first));
        cut = gain > most ? first : cut;
        most = fmax(most, gain);
    }
    return cut;
}

/* A few rounds of 2-means, from two far points. */
static int64_t halve(const halver *h, span s)
{
    const int64_t columns = h->points->columns;
    const float *end = farthest_from(h, s, cg_point(h->points, s.rows[0]));
    h->kernels->combine(h->direction, 1, end, -1, farthest_from(h, s, end), columns);
    for (int round = 1; round < ROUNDS; round++) {
        const int64_t cut = find_cut(h, s);
        cg_zero(h->direction, columns);
        for (int64_t i = 0; i < s.count; i++)
            h->kernels->combine(h->direction, 1, h->direction,
                                1 / (float)(i < cut ? -cut : s.count - cut),
                                cg_point(h->points, s.rows[i]), columns);
    }
    return find_cut(h, s);
}

static void halve_all(const halver *h, span whole)
{
    span pending[MOST_PENDING] = {whole};
    for (int count = 1; count > 0;) {
        const span s = pending[--count];
        if (s.count < 2 * h->run)
            continue;
        const int64_t cut = halve(h, s);
        /* The smaller side comes next, so few are ever pending. */
        const span sides[2] = {{s.rows, cut}, {s.rows + cut, s.count - cut}};
        const int smaller = sides[1].count < sides[0].count;
        pending[count++] = sides[!smaller];
        pending[count++] = sides[smaller];
    }
}

corregen_status cg_order_by_nearness(const cg_kernels *kernels, const cg_points *points,
                                     int32_t *rows, int64_t count, int64_t run,
                                     const cg_arena *memory)
{
    cg_arena scratch = cg_arena_like(memory);
    const halver h = {kernels, points, run, CG_NEW(&scratch, float, points->columns),
                      CG_NEW(&scratch, uint64_t, count)};
    const corregen_status status = cg_arena_status(&scratch);
    if (status == CORREGEN_OK)
        halve_all(&h, (span){rows, count});
    return cg_arena_release(&scratch, status);
}
