/* Two corrections to a plain neighbour graph:
 *  - In many dimensions a few rows, the hubs, are near to everything and tie clusters together. So
 *    a row's cosine with a candidate is lowered by half the candidate's mean cosine with its own
 *    neighbours (CSLS; Conneau et al. 2018).
 *  - A view of small tight cliques, such as citations, would break the graph into them. So a row
 *    also has weaker edges to its neighbours in each view alone, by which smoothing leaves a
 * clique. They lead only to rows that have the view, since guesses all resemble each other. */
#include "cluster/linking.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

enum {
    LEAST_NEIGHBORS = 4,
    CLUSTER_TO_NEIGHBORHOOD = 4, /* a neighbourhood must lie well inside one cluster */
    HUB_NEIGHBORS = 10
};

#define PARTS_WEIGHT 0.25 /* of all the parts' edges, where the whole row's have 1 */

typedef struct linker {
    const cg_device *device;
    const cg_parted_points *parted;
    cg_linking *linking;
    cg_arena *scratch;
    float *biases;
    float *rows;    /* room for one part of each point */
    int32_t *found; /* of the latest search */
} linker;

int64_t cg_fitting_neighbors(int64_t rows, int64_t clusters, int64_t most)
{
    const int64_t size = rows / clusters;
    /* Use at least 4 neighbours, unless a cluster has under 8 rows. */
    const int64_t fitting =
        cg_max(size / CLUSTER_TO_NEIGHBORHOOD, cg_min(LEAST_NEIGHBORS, size / 2));
    return cg_max(1, cg_min(most, fitting));
}

/* The `number`-th of the searches, in which the points are the queries. */
static corregen_status search_all(const linker *l, int number, const cg_index *index,
                                  int64_t wanted, int32_t *found)
{
    const cg_device device = cg_device_in_part(l->device, number, l->parted->parts + 2);
    return cg_index_search(index, &device, &index->points, (cg_neighbors){wanted, found, NULL},
                           l->scratch);
}

static corregen_status hold_back_hubs(const linker *l)
{
    const cg_points *points = &l->parted->points;
    const int64_t columns = points->columns;
    /* A row with one neighbour must find itself, which the correction could prevent. */
    const int64_t others = l->linking->neighbors > 1 ? cg_min(HUB_NEIGHBORS, points->rows - 1) : 0;
    CG_TRY(search_all(l, 0, &(cg_index){.points = *points}, others + 1, l->found));
    for (int64_t i = 0; i < points->rows; i++) {
        cg_average_rows(l->device->kernels, points, l->found + i * (others + 1) + 1, others,
                        l->rows);
        l->biases[i] = -0.5F * l->device->kernels->dot(cg_point(points, i), l->rows, columns);
    }
    return CORREGEN_OK;
}

/* The first of a row's list is the row itself. */
static void add_edges(const cg_linking *linking, int set, const int32_t *lists, double weight)
{
    const cg_graph *graph = &linking->graph;
    const int64_t count = linking->neighbors;
    for (int64_t i = 0; i < graph->rows; i++) {
        const int64_t first = i * graph->degree + set * count;
        memcpy(graph->ends + first, lists + i * (count + 1) + 1, (size_t)count * sizeof *lists);
        cg_fill(graph->weights + first, count, (float)weight);
    }
}

static corregen_status link(const linker *l)
{
    const cg_parted_points *parted = l->parted;
    const cg_linking *linking = l->linking;
    const int64_t rows = parted->points.rows;
    const int64_t columns = parted->points.columns;
    const int64_t wanted = linking->neighbors + 1;
    CG_TRY(hold_back_hubs(l));
    CG_TRY(search_all(l, 1, &linking->index, wanted, linking->nearest));
    add_edges(linking, 0, linking->nearest, 1);

    const float *values = parted->points.values;
    for (int part = 0; part < parted->parts; values += parted->widths[part++]) {
        const int64_t width = parted->widths[part];
        for (int64_t i = 0; i < rows; i++)
            cg_unit_rows(l->device->kernels, values + i * columns, 1, width, l->rows + i * width,
                         NULL);
        const cg_index measured = {
            {l->rows, rows, width}, .tags = parted->measured, .required = (uint16_t)(1U << part)};
        CG_TRY(search_all(l, part + 2, &measured, wanted, l->found));
        add_edges(linking, part + 1, l->found, PARTS_WEIGHT * parted->weights[part]);
    }
    return CORREGEN_OK;
}

corregen_status cg_link_points(const cg_device *device, const cg_parted_points *parted,
                               int64_t neighbors, cg_arena *arena, cg_linking *linking)
{
    const int64_t rows = parted->points.rows;
    const int64_t columns = parted->points.columns;
    const int64_t degree = neighbors * (parted->parts + 1);
    *linking = (cg_linking){.neighbors = neighbors, .graph = {.rows = rows, .degree = degree}};
    float *biases = CG_NEW(arena, float, rows);
    linking->index = (cg_index){parted->points, .biases = biases};
    linking->nearest = CG_NEW_TABLE(arena, int32_t, rows, neighbors + 1);
    linking->graph.ends = CG_NEW_TABLE(arena, int32_t, rows, degree);
    linking->graph.weights = CG_NEW_TABLE(arena, float, rows, degree);
    CG_TRY(cg_arena_status(arena));

    cg_arena scratch = cg_arena_like(arena);
    linker l = {.device = device,
                .parted = parted,
                .linking = linking,
                .scratch = &scratch,
                .biases = biases};
    l.rows = CG_NEW_TABLE(&scratch, float, rows, columns);
    l.found = CG_NEW_TABLE(&scratch, int32_t, rows, cg_max(neighbors, HUB_NEIGHBORS) + 1);
    CG_TRY(cg_arena_release(&scratch, scratch.failed ? CORREGEN_ERROR_MEMORY : link(&l)));
    return cg_graph_normalize(&linking->graph, arena);
}

static int32_t root_of(int32_t *parents, int32_t cluster)
{
    while (parents[cluster] != cluster)
        cluster = parents[cluster] = parents[parents[cluster]];
    return cluster;
}

int64_t cg_count_islands(const cg_linking *linking, const int32_t *cluster, int64_t clusters,
                         int32_t *room)
{
    const int64_t listed = linking->neighbors + 1;
    int64_t islands = clusters;
    for (int32_t c = 0; c < clusters; c++)
        room[c] = c;
    for (int64_t e = 0; e < linking->graph.rows * listed; e++) {
        const int32_t own = root_of(room, cluster[e / listed]);
        const int32_t other =
            linking->nearest[e] < 0 ? own : root_of(room, cluster[linking->nearest[e]]);
        islands -= own != other;
        room[other] = own;
    }
    return islands;
}
