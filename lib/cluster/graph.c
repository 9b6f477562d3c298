#include "cluster/graph.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"

#include <math.h>

void cg_average_rows(const cg_kernels *kernels, const cg_points *values, const int32_t *list,
                     int64_t count, float *out)
{
    cg_zero(out, values->columns);
    for (int64_t k = 0; k < count && list[k] >= 0; k++)
        kernels->combine(out, 1, out, 1 / (float)count, values->values + list[k] * values->columns,
                         values->columns);
}

typedef struct smoothing {
    const cg_kernels *kernels;
    const cg_graph *graph;
    int64_t rows;
    int64_t columns;
    const float *weights; /* 1 / sqrt(degree) */
    const float *from;
    float *to;
} smoothing;

/* An edge adds to both of its ends, so threads share the columns and not the rows. */
static void spread_columns(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const smoothing *s = context;
    for (int64_t i = 0; i < s->rows; i++)
        cg_zero(s->to + i * s->columns + begin, end - begin);
    for (int64_t i = 0; i < s->rows; i++) {
        const int32_t *list = s->graph->lists + i * s->graph->stride;
        for (int64_t k = 1; k <= s->graph->neighbors && list[k] >= 0; k++) {
            const int64_t here = i * s->columns + begin;
            const int64_t there = list[k] * s->columns + begin;
            const float weight = s->weights[i] * s->weights[list[k]];
            s->kernels->combine(s->to + here, 1, s->to + here, weight, s->from + there,
                                end - begin);
            s->kernels->combine(s->to + there, 1, s->to + there, weight, s->from + here,
                                end - begin);
        }
    }
}

static void weigh_by_degree(const cg_graph *graph, int64_t rows, float *weights)
{
    for (int64_t i = 0; i < rows; i++) {
        const int32_t *list = graph->lists + i * graph->stride;
        for (int64_t k = 1; k <= graph->neighbors && list[k] >= 0; k++) {
            weights[i]++;
            weights[list[k]]++;
        }
    }
    for (int64_t i = 0; i < rows; i++)
        weights[i] = 1 / sqrtf(fmaxf(weights[i], 1));
}

corregen_status cg_smooth(const cg_device *device, const cg_graph *graph, const cg_points *points,
                          int64_t rounds, const cg_arena *memory, float *out)
{
    cg_arena arena = cg_arena_like(memory);
    float *weights = CG_NEW(&arena, float, points->rows);
    float *spare = CG_NEW_TABLE(&arena, float, points->rows, points->columns);
    if (!weights || !spare)
        return cg_arena_release(&arena, CORREGEN_ERROR_MEMORY);
    weigh_by_degree(graph, points->rows, weights);
    smoothing s = {device->kernels, graph,          points->rows, points->columns,
                   weights,         points->values, NULL};
    for (int64_t round = 0; round < rounds; round++) {
        s.to = round % 2 ? spare : out;
        cg_parallel_ranges(device->threads, s.columns, s.rows, spread_columns, &s);
        s.from = s.to;
    }
    cg_unit_rows(device->kernels, s.from, s.rows, s.columns, out, NULL);
    return cg_arena_release(&arena, CORREGEN_OK);
}
