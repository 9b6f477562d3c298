/* Once a graph's chain is fitted, means of neighbouring reference rows take the place of the rows,
 * so that a model can be shared. No row is in two means, or their differences would give it away.
 * No mean reaches across two clusters, so a cluster that is too small has only its centre. */
#include "cluster/local_means.h"
#include "cluster/ordering.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"

enum {
    RUN = CG_LEAST_AVERAGED,
    CROWD = 10 * RUN,      /* so many rows make a mean even if a view repeats among them */
    LEAST_PER_PLACING = 12 /* prototypes of each cluster, for each one that places a row */
};

typedef struct grouping {
    const corregen_model *model;
    const cg_kernels *kernels;
    int32_t *rows;   /* by group */
    int64_t *starts; /* of each group, and the end of the last */
    int64_t count;
    int64_t smallest_cluster; /* its rows */
} grouping;

/* Whether the rows have no part in this view, or enough that differ. */
static bool hides_view(const corregen_model *model, int view, const int32_t *rows, int64_t count)
{
    const int64_t width = model->fusion.widths[view];
    const float *distinct[RUN];
    int found = 0;
    for (int64_t i = 0; i < count && found < RUN; i++)
        if (cg_has_view(model->presence[rows[i]], view))
            found = cg_add_if_distinct(distinct, found, model->fusion.parts[view] + rows[i] * width,
                                       width, width);
    return found == 0 || found == RUN;
}

static bool hides_rows(const corregen_model *model, const int32_t *rows, int64_t count)
{
    bool hidden = count >= RUN;
    for (int view = 0; hidden && view < model->views; view++)
        hidden = hides_view(model, view, rows, count);
    return hidden || count >= CROWD;
}

/* What is left at the end joins the last group. */
static void divide_cluster(grouping *g, int64_t first, int64_t end)
{
    const int64_t before = g->count;
    for (int64_t next = first + 1; next <= end; next++)
        if (hides_rows(g->model, g->rows + g->starts[g->count], next - g->starts[g->count]))
            g->starts[++g->count] = next;
    g->count += g->count == before && end > first;
    g->starts[g->count] = end;
}

static corregen_status form_groups(grouping *g, const cg_fitting *fitting, cg_arena *scratch)
{
    const corregen_model *model = g->model;
    const int64_t clusters = model->assignment.clusters;
    for (int64_t cluster = 0, end = 0; cluster < clusters; cluster++) {
        const int64_t first = end;
        for (int32_t row = 0; row < model->references; row++)
            if (fitting->reference.cluster[row] == cluster)
                g->rows[end++] = row;
        CG_TRY(cg_progress(&fitting->device, cluster, clusters));
        CG_TRY(cg_order_by_nearness(g->kernels, &model->embedding.index.points, g->rows + first,
                                    end - first, RUN, scratch));
        divide_cluster(g, first, end);
        if (end > first)
            g->smallest_cluster = cg_min(g->smallest_cluster, end - first);
    }
    return CORREGEN_OK;
}

/* A large group gives its mean more than once, and so keeps its weight among a row's nearest. */
static int64_t copies_of(const grouping *g, int64_t group)
{
    return cg_max(1, (g->starts[group + 1] - g->starts[group]) / RUN);
}

/* Overwrites `table`, which has a row for each reference row, with the groups' means of `values`.
 */
static void replace_by_means(const grouping *g, const float *values, int64_t stride, int64_t width,
                             float *table, float *room)
{
    const int64_t cells = g->model->references * width;
    float *mean = room;
    cg_zero(room, cells);
    for (int64_t group = 0; group < g->count; group++) {
        const float share = 1 / (float)(g->starts[group + 1] - g->starts[group]);
        for (int64_t copy = 0; copy < copies_of(g, group); copy++, mean += width)
            for (int64_t i = g->starts[group]; i < g->starts[group + 1]; i++)
                g->kernels->combine(mean, 1, mean, share, values + g->rows[i] * stride, width);
    }
    cg_copy(table, room, cells);
}

/* As many rows' worth as the graph's neighbours. More place a row more steadily, as long as they
 * cannot outvote a cluster's own. */
static int64_t placing_prototypes(const grouping *g, int64_t neighbors)
{
    const int64_t fitting = g->smallest_cluster / RUN / LEAST_PER_PLACING;
    return cg_max(cg_divide_up(neighbors, RUN), cg_min(neighbors, fitting));
}

corregen_status cg_keep_prototypes(corregen_model *model, const cg_fitting *fitting,
                                   cg_arena *scratch)
{
    cg_fusion *fusion = &model->fusion;
    cg_embedding *embedding = &model->embedding;
    const int64_t rows = model->references;
    grouping g = {model, fitting->device.kernels, CG_NEW(scratch, int32_t, rows),
                  .starts = CG_NEW(scratch, int64_t, rows + 1), .smallest_cluster = rows};
    float *room = CG_NEW_TABLE(scratch, float, rows, cg_max(fusion->columns, embedding->columns));
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(form_groups(&g, fitting, scratch));

    /* The mended parts serve, so each prototype has every view and is trusted. */
    const float *part = fitting->reference.mended;
    for (int view = 0; view < model->views; part += fusion->widths[view++])
        replace_by_means(&g, part, fusion->columns, fusion->widths[view], fusion->parts[view],
                         room);
    float *const tables[] = {(float *)embedding->index.points.values,
                             (float *)embedding->index.biases, embedding->positions};
    const int64_t widths[] = {fusion->columns, 1, embedding->columns};
    for (int t = 0; t < CG_LENGTH(tables); t++)
        replace_by_means(&g, tables[t], widths[t], widths[t], tables[t], room);
    cg_fill(fusion->trust, rows * model->views, 1);
    for (int64_t i = 0; i < rows; i++)
        model->presence[i] = (cg_presence)((1U << model->views) - 1);

    model->references = 0;
    for (int64_t group = 0; group < g.count; group++)
        model->references += copies_of(&g, group);
    embedding->index.points.rows = model->references;
    embedding->neighbors = placing_prototypes(&g, embedding->neighbors);
    fusion->voters = cg_divide_up(fusion->voters, RUN);
    fusion->prior_votes /= RUN;
    return CORREGEN_OK;
}
