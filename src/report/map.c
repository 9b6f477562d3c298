/* The places of the samples on the map, and each listed sample's nearest neighbours among them. */
#include "report/budget.h"
#include "report/figures.h"
#include "report/layout.h"

#include <math.h>

/* A search that would take more multiplications than this uses the leading principal axes only. */
#define MOST_EXACT_WORK 8e9

enum {
    SEARCH_AXES = 32,
    GRID = 10000 /* places are whole numbers below this */
};

typedef struct mapper {
    const corregen_settings *settings;
    const selection *chosen;
    bool exact;
    float *embedding; /* of the chosen rows */
    int64_t columns;
    float *coordinates; /* along the principal axes: of the mapped rows if exact, else of all */
    int32_t axes;
    int64_t *neighbors; /* chosen rows x LAYOUT_NEIGHBORS */
} mapper;

static bool find_axes(mapper *map, GError **error)
{
    int64_t rows = map->exact ? map->chosen->mapped : map->chosen->count;
    corregen_matrix points = corregen_matrix_of(map->embedding, rows, map->columns);
    map->axes = map->exact ? 2 : SEARCH_AXES;
    map->coordinates = g_new0(float, rows * map->axes);
    if (MIN(rows - 1, map->columns) < map->axes)
        return true;
    return library_ok(corregen_principal_axes(&points, map->axes, map->settings, NULL, NULL, NULL,
                                              map->coordinates),
                      error);
}

static bool find_neighbors(mapper *map, GError **error)
{
    const float *values = map->exact ? map->embedding : map->coordinates;
    int64_t columns = map->exact ? map->columns : map->axes;
    int64_t mapped = map->chosen->mapped;
    corregen_matrix points = corregen_matrix_of(values, mapped, columns);
    corregen_matrix others =
        corregen_matrix_of(values + mapped * columns, map->chosen->count - mapped, columns);
    map->neighbors = g_new(int64_t, map->chosen->count * LAYOUT_NEIGHBORS);
    corregen_status status = corregen_neighbors(&points, NULL, LAYOUT_NEIGHBORS, CORREGEN_EUCLIDEAN,
                                                map->settings, NULL, map->neighbors, NULL);
    if (status == CORREGEN_OK && others.rows > 0)
        status = corregen_neighbors(&points, &others, LAYOUT_NEIGHBORS, CORREGEN_EUCLIDEAN,
                                    map->settings, NULL, map->neighbors + mapped * LAYOUT_NEIGHBORS,
                                    NULL);
    return library_ok(status, error);
}

static json_t *places_json(const mapper *map)
{
    int count = (int)map->chosen->mapped;
    g_autofree map_point *points = g_new0(map_point, count);
    for (int64_t i = 0; i < count; i++)
        points[i] =
            (map_point){map->coordinates[i * map->axes], map->coordinates[i * map->axes + 1]};
    lay_out(points, map->neighbors, count);

    float reach = 1;
    for (int i = 0; i < count; i++)
        reach = fmaxf(reach, fmaxf(fabsf(points[i].x), fabsf(points[i].y)));
    json_t *places = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(places, json_integer(lroundf(points[i].x / reach * (GRID - 1))));
        json_array_append_new(places, json_integer(lroundf(points[i].y / reach * (GRID - 1))));
    }
    return places;
}

static json_t *neighbors_json(const mapper *map)
{
    json_t *neighbors = json_array();
    for (int64_t i = 0; i < map->chosen->count; i++)
        for (int n = 0; n < NEIGHBORS_SHOWN; n++)
            json_array_append_new(neighbors,
                                  json_integer(map->neighbors[i * LAYOUT_NEIGHBORS + n]));
    return neighbors;
}

json_t *map_json(const report_sources *sources, const selection *chosen, GError **error)
{
    int64_t columns = sources->embedding->columns;
    double work = (double)(chosen->count * chosen->mapped * columns);
    mapper map = {.settings = sources->settings,
                  .chosen = chosen,
                  .exact = work <= MOST_EXACT_WORK || columns <= SEARCH_AXES,
                  .embedding =
                      stored_embedding_read(sources->embedding, chosen->rows, chosen->count, error),
                  .columns = columns};
    json_t *figure = NULL;
    if (map.embedding && find_axes(&map, error) && find_neighbors(&map, error))
        figure = json_pack("{s:o, s:o, s:b}", "places", places_json(&map), "neighbors",
                           neighbors_json(&map), "exact", map.exact);
    g_free(map.embedding);
    g_free(map.coordinates);
    g_free(map.neighbors);
    return figure;
}
