#include "model/joint_graph.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

corregen_status cg_check_joint_graph(const corregen_results *results)
{
    return results->neighbors
               ? cg_check_count(results->neighbor_count, 1, CG_MAX_NEIGHBORS - 1, "neighbor_count")
               : CORREGEN_OK;
}

corregen_status cg_joint_graph_open(cg_joint_graph *graph, const cg_pass *pass, int64_t columns)
{
    *graph = (cg_joint_graph){.points.columns = columns};
    if (!pass->results->neighbors)
        return CORREGEN_OK;
    graph->points.values = CG_NEW_TABLE(pass->arena, float, pass->data->rows, columns);
    graph->numbers = CG_NEW(pass->arena, int32_t, pass->data->rows);
    return cg_arena_status(pass->arena);
}

void cg_joint_graph_add(cg_joint_graph *graph, const cg_pass *pass)
{
    const cg_flow *block = &pass->block;
    const int64_t columns = graph->points.columns;
    for (int64_t i = 0; graph->numbers && i < block->rows; i++)
        if (block->presence[i]) {
            cg_copy((float *)cg_point(&graph->points, graph->points.rows),
                    block->fused + i * columns, columns);
            graph->numbers[graph->points.rows++] = (int32_t)block->numbers[i];
        }
}

/* `found` has one more than are wanted, as the row finds itself or its copies. */
static void write_row(const cg_joint_graph *graph, const cg_pass *pass, int64_t place,
                      const int32_t *found)
{
    const corregen_results *r = pass->results;
    const cg_points *points = &graph->points;
    int64_t cell = graph->numbers[place] * r->neighbor_count;
    const int64_t end = cell + r->neighbor_count;
    for (int64_t k = 0; k <= r->neighbor_count && cell < end && found[k] >= 0; k++) {
        if (found[k] == place)
            continue;
        if (r->neighbor_distances)
            r->neighbor_distances[cell] = sqrtf(pass->device.kernels->squared_distance(
                cg_point(points, place), cg_point(points, found[k]), points->columns));
        r->neighbors[cell++] = graph->numbers[found[k]];
    }
}

corregen_status cg_joint_graph_write(const cg_joint_graph *graph, const cg_pass *pass)
{
    const corregen_results *r = pass->results;
    if (!r->neighbors)
        return CORREGEN_OK;
    const int64_t cells = pass->data->rows * r->neighbor_count;
    memset(r->neighbors, -1, (size_t)cells * sizeof *r->neighbors);
    if (r->neighbor_distances)
        cg_fill(r->neighbor_distances, cells, NAN);
    if (graph->points.rows == 0)
        return CORREGEN_OK;
    const cg_device device = cg_device_in_stage(&pass->device, "neighbors");
    const cg_device in_place = cg_device_in_place(&device);
    const int64_t wanted = r->neighbor_count + 1;
    int32_t *found = CG_NEW_TABLE(pass->arena, int32_t, graph->points.rows, wanted);
    cg_index index = {.points = graph->points};
    CG_TRY(cg_arena_status(pass->arena));
    CG_TRY(cg_index_bound_search(&index, &in_place, pass->arena));
    CG_TRY(cg_index_search(&index, &device, &graph->points, (cg_neighbors){wanted, found, NULL},
                           pass->arena));
    for (int64_t place = 0; place < graph->points.rows; place++)
        write_row(graph, pass, place, found + place * wanted);
    return CORREGEN_OK;
}
