#include "cluster/objective.h"

#include "cluster/silhouette.h"
#include "core/error.h"

#include <math.h>

#define FULL_RIVAL     0.25
#define COHESION_POWER 1.25
#define SPREAD_POWER   0.45
#define ISLAND_SPREAD  0.2
#define ISLAND_POWER   8

typedef struct tally {
    double share;   /* of the rows */
    double edges;   /* the weight of those that its rows name */
    double leaving; /* and of those among them that end in another cluster */
} tally;

static void tally_clusters(const cg_graph *graph, const int32_t *cluster, tally *tallies)
{
    for (int64_t i = 0; i < graph->rows; i++) {
        tally *own = &tallies[cluster[i]];
        own->share += 1 / (double)graph->rows;
        for (int64_t e = i * graph->degree; e < (i + 1) * graph->degree; e++)
            if (graph->ends[e] >= 0) {
                own->edges += graph->weights[e];
                own->leaving += cluster[graph->ends[e]] == cluster[i] ? 0 : graph->weights[e];
            }
    }
}

static double spread_of(const tally *tallies, int64_t clusters)
{
    double spread = 1;
    for (int64_t c = 0; c < clusters; c++)
        spread -= tallies[c].share * tallies[c].share;
    return fmax(spread, 0);
}

/* Of edges that would leave with the given chance if the cut were random. */
static double held_inside(const tally *t, double chance)
{
    return t->leaving < chance * t->edges ? 1 - t->leaving / (chance * t->edges) : 0;
}

static double cohesion_of(const tally *tallies, int64_t clusters, double spread)
{
    tally all = {0};
    double of_clusters = 0;
    for (int64_t c = 0; c < clusters; c++) {
        all.edges += tallies[c].edges;
        all.leaving += tallies[c].leaving;
        of_clusters += held_inside(&tallies[c], 1 - tallies[c].share) / (double)clusters;
    }
    return fmin(held_inside(&all, spread), of_clusters);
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
    cg_arena arena = cg_arena_like(memory);
    tally *tallies = CG_NEW(&arena, tally, clusters);
    if (arena.failed)
        return cg_arena_release(&arena, CORREGEN_ERROR_MEMORY);
    tally_clusters(&diffusion->linking.graph, cluster, tallies);
    const double spread = spread_of(tallies, clusters);
    const double cohesion = cohesion_of(tallies, clusters, spread);
    *value = (smoothed + 2 * unsmoothed) / 3 * pow(cohesion, COHESION_POWER) *
             pow(fmax(spread, ISLAND_SPREAD * pow(cohesion, ISLAND_POWER)), SPREAD_POWER);
    return cg_arena_release(&arena, CORREGEN_OK);
}
