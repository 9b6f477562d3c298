/* Lloyd's rounds with Elkan's bounds: a row is compared only with the centres that have drifted far
 * enough to be its nearest, and only the rows that move change the sums. */
#include "cluster/lloyd.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    CHUNK = 64,
    LINE_FLOATS = 16,
    MOST_PREFETCHED = 256 /* floats of a row; the hardware follows a longer one by itself */
};

void cg_lloyd_allocate(cg_lloyd *run, const cg_device *device, const cg_points *points,
                       int64_t clusters, bool spherical, cg_arena *arena)
{
    const int64_t padded = cg_padded_centers(clusters);
    *run = (cg_lloyd){
        .device = *device, .points = *points, .clusters = clusters, .spherical = spherical};
    run->result.cluster = CG_NEW(arena, int32_t, points->rows);
    run->result.centers = CG_NEW_TABLE(arena, float, clusters, points->columns);
    run->chosen = CG_NEW(arena, int32_t, points->rows);
    run->upper = CG_NEW(arena, float, points->rows);
    run->lower = CG_NEW_TABLE(arena, float, points->rows, padded);
    run->drift = CG_NEW(arena, float, padded);
    run->sizes = CG_NEW(arena, int64_t, clusters);
    run->sums = CG_NEW_TABLE(arena, double, clusters, points->columns);
    run->panels = CG_NEW_TABLE(arena, float, padded, points->columns);
    run->new_center = CG_NEW(arena, float, points->columns);
}

static const float *point(const cg_lloyd *run, int64_t row)
{
    return run->points.values + row * run->points.columns;
}

static float squared_distance(const cg_lloyd *run, int64_t row, int64_t cluster)
{
    const int64_t columns = run->points.columns;
    return run->device.kernels->squared_distance(point(run, row),
                                                 run->result.centers + cluster * columns, columns);
}

/* The first round compares every row with every centre. A row's bound for its own centre, and for
 * the padding, is infinite, so that the smallest bound is the nearest rival's. */
static void assign_all(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    cg_lloyd *run = context;
    const int64_t padded = cg_padded_centers(run->clusters);
    int32_t picks[CHUNK];
    for (int i = 0; i < CHUNK; i++)
        picks[i] = i;
    for (int64_t first = begin; first < end; first += CHUNK) {
        const cg_picked_rows rows = {point(run, first), run->points.columns, picks,
                                     cg_min(CHUNK, end - first)};
        cg_center_distances(run->device.kernels, &rows, run->panels, NULL, run->clusters,
                            run->lower + first * padded);
    }
    for (int64_t i = begin; i < end; i++) {
        float *lower = run->lower + i * padded;
        int32_t best = 0;
        for (int32_t c = 0; c < padded; c++) {
            lower[c] = c < run->clusters ? sqrtf(lower[c]) : INFINITY;
            best = lower[c] < lower[best] ? c : best;
        }
        run->chosen[i] = best;
        run->upper[i] = lower[best];
        lower[best] = INFINITY;
    }
}

/* Compares a row with the centres whose bounds no longer rule them out. */
static void compare_rivals(cg_lloyd *run, int64_t row)
{
    const int64_t padded = cg_padded_centers(run->clusters);
    float *lower = run->lower + row * padded;
    int32_t best = run->chosen[row];
    float least = sqrtf(squared_distance(run, row, best));
    for (int32_t first = 0; first < padded; first += CG_RUN) {
        uint64_t rivals =
            run->device.kernels->bits_below(lower + first, cg_min(CG_RUN, padded - first), least);
        for (; rivals != 0; rivals &= rivals - 1) {
            const int32_t c = first + cg_lowest_bit(rivals);
            lower[c] = sqrtf(squared_distance(run, row, c));
            if (lower[c] < least) {
                lower[best] = least;
                least = lower[c];
                lower[c] = INFINITY;
                best = c;
            }
        }
    }
    run->chosen[row] = best;
    run->upper[row] = least;
}

static void prefetch_point(const cg_lloyd *run, int64_t row)
{
    for (int64_t d = 0; d < cg_min(run->points.columns, MOST_PREFETCHED); d += LINE_FLOATS)
        __builtin_prefetch(point(run, row) + d);
}

static void assign_by_bounds(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    cg_lloyd *run = context;
    const int64_t padded = cg_padded_centers(run->clusters);
    for (int64_t i = begin; i < end; i++)
        run->upper[i] += run->drift[run->chosen[i]];
    for (int64_t first = begin; first < end; first += CG_RUN) {
        uint64_t doubted = run->device.kernels->loosen_bounds(run->lower + first * padded,
                                                              cg_min(CG_RUN, end - first), padded,
                                                              run->drift, run->upper + first);
        while (doubted != 0) {
            const int64_t row = first + cg_lowest_bit(doubted);
            doubted &= doubted - 1;
            if (doubted != 0)
                prefetch_point(run, first + cg_lowest_bit(doubted));
            compare_rivals(run, row);
        }
    }
}

static void add_row(cg_lloyd *run, int64_t row, int32_t cluster, int sign)
{
    const int64_t columns = run->points.columns;
    run->sizes[cluster] += sign;
    run->device.kernels->accumulate(run->sums + cluster * columns, point(run, row), sign, columns);
}

static int64_t move_rows(cg_lloyd *run)
{
    int64_t moved = 0;
    for (int64_t i = 0; i < run->points.rows; i++) {
        int32_t *cluster = &run->result.cluster[i];
        if (*cluster == run->chosen[i])
            continue;
        if (*cluster >= 0)
            add_row(run, i, *cluster, -1);
        *cluster = run->chosen[i];
        add_row(run, i, *cluster, 1);
        moved++;
    }
    return moved;
}

/* Hands an empty cluster the row that is farthest from its centre; false if all lie on theirs. */
static bool refill(cg_lloyd *run, int32_t empty)
{
    int64_t farthest = -1;
    float largest = 0;
    for (int64_t i = 0; i < run->points.rows; i++) {
        const int32_t own = run->chosen[i];
        const float distance = run->sizes[own] > 1 ? squared_distance(run, i, own) : 0;
        if (distance > largest) {
            largest = distance;
            farthest = i;
        }
    }
    /* Scaling a centre to unit length may leave it a rounding error away from its only point. */
    if (farthest < 0 || (run->spherical && largest < 1e-12F))
        return false;
    float *lower = run->lower + farthest * cg_padded_centers(run->clusters);
    lower[run->chosen[farthest]] = 0;
    lower[empty] = INFINITY;
    run->upper[farthest] = 0;
    run->chosen[farthest] = empty;
    move_rows(run);
    return true;
}

static void move_centers(cg_lloyd *run)
{
    const cg_kernels *kernels = run->device.kernels;
    const int64_t columns = run->points.columns;
    for (int64_t c = 0; c < run->clusters; c++) {
        float *center = run->result.centers + c * columns;
        run->drift[c] = 0;
        if (run->sizes[c] == 0)
            continue;
        const double share = 1 / (double)run->sizes[c];
        for (int64_t d = 0; d < columns; d++)
            run->new_center[d] = (float)(run->sums[c * columns + d] * share);
        if (run->spherical)
            cg_unit_rows(kernels, run->new_center, 1, columns, run->new_center, NULL);
        run->drift[c] = sqrtf(kernels->squared_distance(center, run->new_center, columns));
        cg_copy(center, run->new_center, columns);
    }
}

/* Returns whether any row changed its cluster. */
static bool reassign(cg_lloyd *run, cg_range *assign)
{
    cg_parallel_ranges(run->device.threads, run->points.rows, run->points.columns, assign, run);
    bool changed = move_rows(run) > 0;
    for (int32_t c = 0; c < run->clusters; c++) {
        if (run->sizes[c] > 0)
            continue;
        if (!refill(run, c))
            break;
        changed = true;
    }
    return changed;
}

void cg_lloyd_run(cg_lloyd *run, int64_t max_rounds)
{
    const int64_t rows = run->points.rows;
    corregen_kmeans_report report = {0};
    memset(run->sizes, 0, (size_t)run->clusters * sizeof *run->sizes);
    memset(run->sums, 0, (size_t)(run->clusters * run->points.columns) * sizeof *run->sums);
    for (int64_t i = 0; i < rows; i++)
        run->result.cluster[i] = -1;
    cg_pack_panels(run->result.centers, run->clusters, run->points.columns, run->panels);

    reassign(run, assign_all);
    while (!report.converged && report.rounds < max_rounds) {
        move_centers(run);
        report.rounds++;
        report.converged = !reassign(run, assign_by_bounds);
    }
    for (int64_t i = 0; i < rows; i++)
        report.inertia += squared_distance(run, i, run->result.cluster[i]);
    for (int64_t c = 0; c < run->clusters; c++)
        report.clusters_found += run->sizes[c] > 0;
    run->result.report = report;
}
