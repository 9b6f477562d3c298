#include "cluster/tree.h"

#include "cluster/merging.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    FINEST_MULTIPLE = 4, /* of the given count */
    LEAST_FINEST = 64,
    FEWEST_ROWS = 5, /* of a half, so that no centre is a sample */
    HALVING_STARTS = 2
};

typedef struct grower {
    const cg_device *device;
    cg_kmeans_task task;
    cg_tree *tree;
    int32_t *node;  /* of each row */
    bool *would_go; /* if its node were halved */
    float *offers;  /* for each node, the centres of its halves */
    double *gains;  /* and what that would gain; 0 if it cannot be halved */
} grower;

/* How far the summed cosines with their centres rise when two sums of points get one each. */
static double gain_of(const cg_kernels *kernels, const float *a, const float *b, int64_t columns)
{
    const double squares[2] = {kernels->dot(a, a, columns), kernels->dot(b, b, columns)};
    const double joined = squares[0] + squares[1] + 2 * kernels->dot(a, b, columns);
    return fmax(0, sqrt(squares[0]) + sqrt(squares[1]) - sqrt(fmax(0, joined)));
}

static corregen_status merge_upwards(const grower *g, const int32_t *cluster, cg_arena *scratch)
{
    const cg_tree *t = g->tree;
    cg_merge *merges = CG_NEW(scratch, cg_merge, t->given);
    CG_TRY(cg_arena_status(scratch));
    const cg_graph no_edges = {.rows = g->task.points.rows};
    CG_TRY(cg_merge_groups(g->device, &(cg_groups){g->task.points, &no_edges, cluster, t->given},
                           CG_BY_DISTANCE, 1, scratch, merges));
    for (int64_t c = 0; c < t->given; c++) {
        t->node_of_cluster[c] = merges[c].left;
        t->parents[merges[c].left] = merges[merges[c].into].left;
    }
    for (int64_t i = 0; i < g->task.points.rows; i++)
        g->node[i] = t->node_of_cluster[cluster[i]];
    return CORREGEN_OK;
}

static corregen_status weigh_halving(const grower *g, int64_t node, cg_arena *scratch)
{
    const cg_kernels *kernels = g->device->kernels;
    const cg_points *all = &g->task.points;
    const int64_t columns = all->columns;
    int64_t rows = 0;
    for (int64_t i = 0; i < all->rows; i++)
        rows += g->node[i] == node;
    g->gains[node] = 0;
    if (rows / 2 < FEWEST_ROWS)
        return CORREGEN_OK;
    float *members = CG_NEW_TABLE(scratch, float, rows, columns);
    float *sums = CG_NEW_TABLE(scratch, float, 2, columns);
    cg_clustering halves = {CG_NEW(scratch, int32_t, rows),
                            .centers = g->offers + 2 * node * columns};
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0, k = 0; i < all->rows; i++)
        if (g->node[i] == node)
            cg_copy(members + k++ * columns, cg_point(all, i), columns);
    cg_kmeans_task task = g->task;
    task.points = (cg_points){members, rows, columns};
    CG_TRY(cg_kmeans(g->device, &task, scratch, &halves));
    int64_t going = 0;
    for (int64_t i = 0, k = 0; i < all->rows; i++)
        if (g->node[i] == node) {
            float *sum = sums + halves.cluster[k] * columns;
            kernels->combine(sum, 1, sum, 1, cg_point(all, i), columns);
            g->would_go[i] = halves.cluster[k++] == 1;
            going += g->would_go[i];
        }
    if (cg_min(going, rows - going) >= FEWEST_ROWS)
        g->gains[node] = gain_of(kernels, sums, sums + columns, columns);
    return CORREGEN_OK;
}

static corregen_status offer_halving(const grower *g, int64_t node, const cg_arena *memory)
{
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, weigh_halving(g, node, &scratch));
}

static corregen_status halve_downwards(const grower *g, int64_t finest, const cg_arena *memory)
{
    cg_tree *t = g->tree;
    for (int64_t node = 0; node < t->given; node++)
        CG_TRY(offer_halving(g, node, memory));
    for (t->nodes = t->given; t->nodes < finest; t->nodes++) {
        int32_t best = 0;
        for (int32_t node = 1; node < t->nodes; node++)
            best = g->gains[node] > g->gains[best] ? node : best;
        if (!(g->gains[best] > 0))
            break;
        t->parents[t->nodes] = best;
        cg_copy(t->halves + 2 * (t->nodes - t->given) * t->columns,
                g->offers + 2 * t->columns * best, 2 * t->columns);
        for (int64_t i = 0; i < g->task.points.rows; i++)
            if (g->node[i] == best && g->would_go[i])
                g->node[i] = (int32_t)t->nodes;
        CG_TRY(offer_halving(g, best, memory));
        CG_TRY(offer_halving(g, t->nodes, memory));
    }
    return CORREGEN_OK;
}

/* A count is well supported if reaching it gained much more than going on does. The usual gain is
 * added to both, as the ratio of two small ones is noise. */
static corregen_status choose_levels(const grower *g, cg_arena *scratch)
{
    const cg_kernels *kernels = g->device->kernels;
    cg_tree *t = g->tree;
    float *sums = CG_NEW_TABLE(scratch, float, t->nodes, t->columns);
    uint64_t *order = CG_NEW(scratch, uint64_t, t->nodes);
    CG_TRY(cg_arena_status(scratch));
    cg_copy(sums, t->sums, t->nodes * t->columns);
    for (int64_t node = t->nodes - 1; node > 0; node--) {
        float *parent = sums + t->parents[node] * t->columns;
        g->gains[node] = gain_of(kernels, parent, sums + node * t->columns, t->columns);
        kernels->combine(parent, 1, parent, 1, sums + node * t->columns, t->columns);
    }
    double usual = 0;
    for (int64_t node = 1; node < t->nodes; node++)
        usual += g->gains[node] / (double)t->nodes;
    int64_t count = 0;
    for (int64_t k = 2; k < t->nodes; k++)
        if (k != t->given && g->gains[k - 1] > 0)
            order[count++] =
                cg_float_key((float)((g->gains[k] + usual) / (g->gains[k - 1] + usual)), k);
    cg_sort_keys(order, count);
    t->level_count = cg_min(count, CORREGEN_MAX_LEVELS);
    for (int64_t i = 0; i < t->level_count; i++)
        order[i] = (uint64_t)cg_key_item(order[i]);
    cg_sort_keys(order, t->level_count);
    for (int64_t i = 0; i < t->level_count; i++)
        t->levels[i] = cg_key_item(order[i]);
    return CORREGEN_OK;
}

static corregen_status grow(grower *g, const int32_t *cluster, cg_arena *arena, cg_arena *scratch)
{
    cg_tree *t = g->tree;
    const int64_t rows = g->task.points.rows;
    const int64_t finest =
        cg_min(CORREGEN_MAX_CLUSTERS, cg_max(LEAST_FINEST, FINEST_MULTIPLE * t->given));
    t->node_of_cluster = CG_NEW(arena, int32_t, t->given);
    t->parents = CG_NEW(arena, int32_t, finest);
    t->halves = CG_NEW_TABLE(arena, float, 2 * (finest - t->given), t->columns);
    t->sums = CG_NEW_TABLE(arena, float, finest, t->columns);
    g->node = CG_NEW(scratch, int32_t, rows);
    g->would_go = CG_NEW(scratch, bool, rows);
    g->offers = CG_NEW_TABLE(scratch, float, 2 * finest, t->columns);
    g->gains = CG_NEW(scratch, double, finest);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(merge_upwards(g, cluster, scratch));
    CG_TRY(halve_downwards(g, finest, scratch));
    for (int64_t i = 0; i < rows; i++) {
        float *sum = t->sums + g->node[i] * t->columns;
        g->device->kernels->combine(sum, 1, sum, 1, cg_point(&g->task.points, i), t->columns);
    }
    return choose_levels(g, scratch);
}

corregen_status cg_grow_tree(const cg_device *device, const cg_kmeans_task *task,
                             const int32_t *cluster, cg_arena *arena, cg_tree *tree)
{
    const cg_device in_place = cg_device_in_place(device);
    grower g = {&in_place, *task, .tree = tree};
    g.task.clusters = 2;
    g.task.starts = HALVING_STARTS;
    *tree = (cg_tree){task->clusters, .columns = task->points.columns};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, grow(&g, cluster, arena, &scratch));
}

int32_t cg_find_node(const cg_kernels *kernels, const cg_tree *t, int64_t count, int32_t cluster,
                     const float *point, float *confidence)
{
    int32_t node = cg_ancestor(t, t->node_of_cluster[cluster], count);
    for (int64_t next = t->given; next < count; next++) {
        if (t->parents[next] != node)
            continue;
        const float *halves = t->halves + 2 * (next - t->given) * t->columns;
        const float stay = kernels->squared_distance(point, halves, t->columns);
        const float go = kernels->squared_distance(point, halves + t->columns, t->columns);
        node = go < stay ? (int32_t)next : node;
        *confidence = fminf(*confidence, cg_confidence(fminf(stay, go), fmaxf(stay, go)));
    }
    return node;
}

void cg_centers_of_cut(const cg_kernels *kernels, const cg_tree *t, int64_t count, float *centers)
{
    cg_zero(centers, count * t->columns);
    for (int32_t node = 0; node < t->nodes; node++) {
        float *center = centers + cg_ancestor(t, node, count) * t->columns;
        kernels->combine(center, 1, center, 1, t->sums + node * t->columns, t->columns);
    }
    cg_unit_rows(kernels, centers, count, t->columns, centers, NULL);
}
