#include "cluster/graph.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"

#include <math.h>

corregen_status cg_graph_normalize(const cg_graph *graph, const cg_arena *memory)
{
    const int64_t edges = graph->rows * graph->degree;
    cg_arena arena = cg_arena_like(memory);
    float *totals = CG_NEW(&arena, float, graph->rows);
    CG_TRY(cg_arena_status(&arena));
    for (int64_t e = 0; e < edges; e++) {
        if (graph->ends[e] >= 0) {
            totals[e / graph->degree] += graph->weights[e];
            totals[graph->ends[e]] += graph->weights[e];
        }
    }
    for (int64_t e = 0; e < edges; e++)
        if (graph->ends[e] >= 0)
            graph->weights[e] /= sqrtf(totals[e / graph->degree] * totals[graph->ends[e]]);
    return cg_arena_release(&arena, CORREGEN_OK);
}

void cg_average_rows(const cg_kernels *kernels, const cg_points *values, const int32_t *list,
                     int64_t count, float *out)
{
    cg_zero(out, values->columns);
    for (int64_t k = 0; k < count && list[k] >= 0; k++)
        kernels->combine(out, 1, out, 1 / (float)count, values->values + list[k] * values->columns,
                         values->columns);
}

typedef struct edge {
    int32_t end;
    float weight;
} edge;

/* With the edges of both directions listed by row, a row is written by one thread alone. */
typedef struct smoothing {
    const cg_kernels *kernels;
    int64_t columns;
    int64_t *starts;
    edge *edges;
    const float *from;
    float *to;
} smoothing;

/* Adds to a row's list, where a repeated edge is kept once. */
static void add_edge(const smoothing *s, int64_t *counts, int64_t row, edge added)
{
    edge *list = s->edges + s->starts[row];
    int64_t k = 0;
    while (k < counts[row] && list[k].end != added.end)
        k++;
    counts[row] += k == counts[row];
    list[k] = (edge){added.end, list[k].weight + added.weight};
}

static void list_edges(const smoothing *s, const cg_graph *graph, int64_t *counts)
{
    const int64_t edges = graph->rows * graph->degree;
    for (int64_t e = 0; e < edges; e++)
        if (graph->ends[e] >= 0)
            s->starts[graph->ends[e] + 1]++;
    for (int64_t row = 0; row < graph->rows; row++)
        s->starts[row + 1] += s->starts[row] + graph->degree;
    for (int64_t e = 0; e < edges; e++) {
        const int32_t row = (int32_t)(e / graph->degree);
        if (graph->ends[e] >= 0) {
            add_edge(s, counts, row, (edge){graph->ends[e], graph->weights[e]});
            add_edge(s, counts, graph->ends[e], (edge){row, graph->weights[e]});
        }
    }
}

static void smooth_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const smoothing *s = context;
    for (int64_t row = begin; row < end; row++) {
        float *sum = s->to + row * s->columns;
        cg_zero(sum, s->columns);
        for (const edge *e = s->edges + s->starts[row]; e < s->edges + s->starts[row + 1]; e++)
            if (e->weight > 0)
                s->kernels->combine(sum, 1, sum, e->weight, s->from + e->end * s->columns,
                                    s->columns);
    }
}

static corregen_status smooth(const cg_device *device, const cg_graph *graph,
                              const cg_points *points, int64_t rounds, cg_arena *arena, float *out)
{
    smoothing s = {.kernels = device->kernels, .columns = points->columns, .from = points->values};
    s.starts = CG_NEW(arena, int64_t, graph->rows + 1);
    s.edges = CG_NEW_TABLE(arena, edge, graph->rows, 2 * graph->degree);
    int64_t *counts = CG_NEW(arena, int64_t, graph->rows);
    float *spare = CG_NEW_TABLE(arena, float, points->rows, points->columns);
    CG_TRY(cg_arena_status(arena));
    list_edges(&s, graph, counts);
    for (int64_t round = 0; round < rounds; round++) {
        CG_TRY(cg_progress(device, round, rounds));
        s.to = round % 2 ? spare : out;
        cg_parallel_ranges(device->threads, graph->rows, graph->degree * s.columns, smooth_rows,
                           &s);
        s.from = s.to;
    }
    cg_unit_rows(device->kernels, s.from, points->rows, s.columns, out, NULL);
    return CORREGEN_OK;
}

corregen_status cg_smooth(const cg_device *device, const cg_graph *graph, const cg_points *points,
                          int64_t rounds, const cg_arena *memory, float *out)
{
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, smooth(device, graph, points, rounds, &arena, out));
}
