#include "linked.h"

#include "expect.h"
#include "owned.h"

enum {
    HIDDEN = 10,
    COLUMNS = 14,
    WORLD = 7 /* seeds the centres and the views' maps, which all sets share */
};

static void fill_view(samples *set, int32_t view, const float *points, uint64_t seed)
{
    const int64_t columns = COLUMNS + view;
    const float *map = random_floats(columns * HIDDEN, WORLD + 1 + (uint64_t)view);
    float *values = random_floats(set->rows * columns, seed);
    for (int64_t cell = 0; cell < set->rows * columns; cell++) {
        values[cell] *= 0.1F;
        for (int64_t d = 0; d < HIDDEN; d++)
            values[cell] += map[cell % columns * HIDDEN + d] * points[cell / columns * HIDDEN + d];
    }
    set->columns[view] = columns;
    set->values[view] = values;
    set->matrices[view] = corregen_matrix_of(values, set->rows, columns);
    set->views[view] = &set->matrices[view];
}

samples *linked_samples(int64_t rows, int32_t classes, uint64_t seed)
{
    samples *set = SCRATCH(samples, 1);
    *set = (samples){.view_count = 2, .rows = rows, .classes = SCRATCH(int32_t, rows)};
    const float *centers = random_floats((int64_t)classes * HIDDEN, WORLD);
    float *points = random_floats(rows * HIDDEN, 100 * seed);
    for (int64_t i = 0; i < rows; i++) {
        set->classes[i] = (int32_t)(i % classes);
        for (int64_t d = 0; d < HIDDEN; d++)
            points[i * HIDDEN + d] += 3 * centers[i % classes * HIDDEN + d];
    }
    for (int32_t view = 0; view < set->view_count; view++)
        fill_view(set, view, points, 100 * seed + 1 + (uint64_t)view);
    return set;
}

int64_t *mismatch_samples(samples *set, double ratio)
{
    const int64_t columns = set->columns[1];
    const float *clean = COPY_OF(set->values[1], set->rows * columns);
    int64_t *origin = SCRATCH(int64_t, set->rows);
    ASSERT_OK(corregen_noise_mismatch(set->rows, ratio, 1, NULL, origin));
    for (int64_t i = 0; i < set->rows; i++)
        memcpy(sample_row(set, 1, i), clean + origin[i] * columns, (size_t)columns * sizeof *clean);
    return origin;
}
