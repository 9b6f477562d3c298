#include "cluster/objective.h"

#include "cluster/silhouette.h"
#include "core/error.h"

#include <math.h>

#define FULL_RIVAL     0.25
#define COHESION_POWER 1.25
#define SPREAD_POWER   0.45
#define ISLAND_SPREAD  0.2
#define ISLAND_POWER   8

static double share_leaving(const cg_graph *graph, const int32_t *cluster)
{
    double inside = 0;
    double all = 0;
    for (int64_t i = 0; i < graph->rows; i++)
        for (int64_t e = i * graph->degree; e < (i + 1) * graph->degree; e++)
            if (graph->ends[e] >= 0) {
                all += graph->weights[e];
                inside += cluster[graph->ends[e]] == cluster[i] ? graph->weights[e] : 0;
            }
    return all > 0 ? 1 - inside / all : 0;
}

static double spread_of(const int32_t *cluster, int64_t rows)
{
    int32_t sizes[CORREGEN_MAX_CLUSTERS] = {0};
    double together = 0;
    for (int64_t i = 0; i < rows; i++)
        together += 2 * sizes[cluster[i]]++ + 1;
    return 1 - together / ((double)rows * (double)rows);
}

corregen_status cg_value_cut(const cg_device *device, const cg_diffusion *diffusion,
                             const int32_t *cluster, int64_t clusters, const cg_arena *memory,
                             double *value)
{
    double smoothed = 0;
    double unsmoothed = 0;
    CG_TRY(cg_silhouette(device, &diffusion->embedding, cluster, clusters, FULL_RIVAL, memory,
                         &smoothed));
    CG_TRY(cg_silhouette(device, &diffusion->points, cluster, clusters, FULL_RIVAL, memory,
                         &unsmoothed));
    const double spread = spread_of(cluster, diffusion->points.rows);
    const double leaving = share_leaving(&diffusion->linking.graph, cluster);
    const double cohesion = spread > leaving ? 1 - leaving / spread : 0;
    *value = (smoothed + 2 * unsmoothed) / 3 * pow(cohesion, COHESION_POWER) *
             pow(fmax(spread, ISLAND_SPREAD * pow(cohesion, ISLAND_POWER)), SPREAD_POWER);
    return CORREGEN_OK;
}
