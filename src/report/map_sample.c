#include "report/map.h"

#include <glib.h>

/* As many dots as a screen can tell apart. The layout's neighbour search is quadratic in this. */
enum {
    MOST_POINTS = 5000
};

void map_sample_init(map_sample *sample, int64_t rows)
{
    int wanted = (int)MIN(rows, MOST_POINTS);
    *sample = (map_sample){.rows = g_new(int64_t, wanted)};
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (int64_t row = 0; row < rows && sample->count < wanted; row++)
        if (g_rand_double(random) * (double)(rows - row) < wanted - sample->count)
            sample->rows[sample->count++] = row;
}

void map_sample_clear(map_sample *sample)
{
    g_free(sample->rows);
    g_free(sample->values);
}

static void store(map_sample *sample, int index, const float *values)
{
    memmove(sample->values + index * sample->columns, values,
            (size_t)sample->columns * sizeof *values);
}

void map_sample_take(map_sample *sample, int64_t first_row, int64_t rows, int64_t columns,
                     const float *values)
{
    if (!sample->values) {
        sample->columns = columns;
        sample->values = g_new0(float, sample->count *columns);
    }
    for (; sample->taken < sample->count && sample->rows[sample->taken] < first_row + rows;
         sample->taken++)
        store(sample, sample->taken, values + (sample->rows[sample->taken] - first_row) * columns);
}

void map_sample_drop_unclustered(map_sample *sample, const int32_t *cluster)
{
    int kept = 0;
    for (int i = 0; i < sample->taken; i++)
        if (cluster[sample->rows[i]] >= 0) {
            store(sample, kept, sample->values + i * sample->columns);
            sample->rows[kept++] = sample->rows[i];
        }
    sample->count = sample->taken = kept;
}
