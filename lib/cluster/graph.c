#include "cluster/graph.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "index/index.h"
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
    float shares[CG_MAX_NEIGHBORS];
    cg_picked_rows listed = {values->values, values->columns, list, 0};
    while (listed.count < count && list[listed.count] >= 0)
        shares[listed.count++] = 1 / (float)count;
    kernels->mix_rows(&listed, shares, out);
}

/* With the edges of both directions listed by row, a row is written by one thread alone. */
typedef struct smoothing {
    const cg_kernels *kernels;
    int64_t columns;
    int64_t *starts;
    int64_t *counts;
    int32_t *ends;
    float *weights;
    const float *from;
    float *to;
} smoothing;

static void add_edge(const smoothing *s, int64_t row, int32_t end, float weight)
{
    const int64_t place = s->starts[row] + s->counts[row]++;
    s->ends[place] = end;
    s->weights[place] = weight;
}

/* Leaves a repeated edge once. `places` has, for each end, where it was last listed plus one. */
static void merge_repeats(const smoothing *s, int64_t row, int64_t *places)
{
    const int64_t first = s->starts[row];
    const int64_t end = first + s->counts[row];
    s->counts[row] = 0;
    for (int64_t e = first; e < end; e++) {
        if (places[s->ends[e]] > first) {
            s->weights[places[s->ends[e]] - 1] += s->weights[e];
        } else {
            add_edge(s, row, s->ends[e], s->weights[e]);
            places[s->ends[e]] = first + s->counts[row];
        }
    }
}

static void list_edges(const smoothing *s, const cg_graph *graph, int64_t *places)
{
    const int64_t edges = graph->rows * graph->degree;
    for (int64_t e = 0; e < edges; e++)
        if (graph->ends[e] >= 0)
            s->starts[graph->ends[e] + 1]++;
    for (int64_t row = 0; row < graph->rows; row++)
        s->starts[row + 1] += s->starts[row] + graph->degree;
    for (int32_t row = 0; row < graph->rows; row++)
        for (int64_t e = row * graph->degree; e < (row + 1) * graph->degree; e++)
            if (graph->ends[e] >= 0) {
                add_edge(s, row, graph->ends[e], graph->weights[e]);
                add_edge(s, graph->ends[e], row, graph->weights[e]);
            }
    for (int64_t row = 0; row < graph->rows; row++)
        merge_repeats(s, row, places);
}

static void smooth_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const smoothing *s = context;
    for (int64_t row = begin; row < end; row++)
        s->kernels->mix_rows(
            &(cg_picked_rows){s->from, s->columns, s->ends + s->starts[row], s->counts[row]},
            s->weights + s->starts[row], s->to + row * s->columns);
}

static corregen_status smooth(const cg_device *device, const cg_graph *graph,
                              const cg_points *points, int64_t rounds, cg_arena *arena, float *out)
{
    smoothing s = {.kernels = device->kernels, .columns = points->columns, .from = points->values};
    s.starts = CG_NEW(arena, int64_t, graph->rows + 1);
    s.counts = CG_NEW(arena, int64_t, graph->rows);
    s.ends = CG_NEW_TABLE(arena, int32_t, graph->rows, 2 * graph->degree);
    s.weights = CG_NEW_TABLE(arena, float, graph->rows, 2 * graph->degree);
    int64_t *places = CG_NEW(arena, int64_t, graph->rows);
    float *spare = CG_NEW_TABLE(arena, float, points->rows, points->columns);
    CG_TRY(cg_arena_status(arena));
    list_edges(&s, graph, places);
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
