/* A point's mean cosine to a cluster's points is its dot product with their mean, so the exact
 * silhouette takes linear time. */
#include "cluster/silhouette.h"

#include "core/error.h"
#include "kernels/blas.h"

#include <math.h>

/* `cosines` holds the point's summed cosine with each cluster's points. */
static double point_silhouette(const float *cosines, const int64_t *sizes, int64_t clusters,
                               int32_t own, double full_rival)
{
    double outside = 0;
    double their_cosines = 0;
    for (int64_t c = 0; c < clusters; c++) {
        outside += c == own ? 0 : (double)sizes[c];
        their_cosines += c == own ? 0 : cosines[c];
    }
    if (sizes[own] < 2 || outside == 0)
        return 0;
    const double to_all = 1 - their_cosines / outside;
    const double full_size = full_rival * (double)sizes[own];
    double other = INFINITY;
    for (int64_t c = 0; c < clusters; c++) {
        if (c == own || sizes[c] == 0)
            continue;
        const double size = (double)sizes[c];
        const double rival =
            to_all + (size * (1 - to_all) - cosines[c]) / (size > full_size ? size : full_size);
        other = rival < other ? rival : other;
    }
    const double inside = ((double)sizes[own] - cosines[own]) / (double)(sizes[own] - 1);
    return (other - inside) / fmax(fmax(inside, other), 1e-6);
}

corregen_status cg_silhouette(const cg_device *device, const cg_points *points,
                              const int32_t *cluster, int64_t clusters, double full_rival,
                              const cg_arena *memory, double *score)
{
    const int64_t columns = points->columns;
    cg_arena arena = cg_arena_like(memory);
    int64_t *sizes = CG_NEW(&arena, int64_t, clusters);
    float *sums = CG_NEW_TABLE(&arena, float, clusters, columns);
    float *cosines = CG_NEW_TABLE(&arena, float, points->rows, clusters);
    if (arena.failed)
        return cg_arena_release(&arena, CORREGEN_ERROR_MEMORY);
    for (int64_t i = 0; i < points->rows; i++) {
        float *sum = sums + cluster[i] * columns;
        device->kernels->combine(sum, 1, sum, 1, points->values + i * columns, columns);
        sizes[cluster[i]]++;
    }
    cg_product(device, CG_ABT, points->rows, clusters, columns, points->values, sums, cosines);
    *score = 0;
    for (int64_t i = 0; i < points->rows; i++)
        *score +=
            point_silhouette(cosines + i * clusters, sizes, clusters, cluster[i], full_rival) /
            (double)points->rows;
    return cg_arena_release(&arena, CORREGEN_OK);
}
