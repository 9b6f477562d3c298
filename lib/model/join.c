/* Joining a row's views into one vector. Its anchor, the first view that it has, speaks for the
 * row; each other view's part is found from the anchor, among some candidate rows.
 *     paper: the t of the candidate whose p is nearest to the anchor's t.
 *     graph: the row's own part as far as it is trusted, and for the rest the trusted parts of the
 *            candidates that are nearest in the anchor's view.
 * Either way a wrong pair and an absent view are mended alike. */
#include "core/numbers.h"
#include "kernels/rows.h"
#include "model/model.h"

#define LATER_VIEW_WEIGHT 0.9F /* clusters describe view 0, so it wins a tie */
#define DOUBT             0.1F /* shrinks a guess whose voters are all distrusted */

typedef struct joining {
    const cg_device *device;
    const corregen_model *model;
    const cg_described *rows;
    const cg_described *candidates;
    float *scores;
    float *joined;
    int64_t first; /* of the block in hand */
    int64_t count;
} joining;

static int anchor_of(cg_presence presence)
{
    return presence ? __builtin_ctz(presence) : -1;
}

static float own_share(const joining *j, int64_t row, int view)
{
    if (!cg_has_view(j->rows->presence[row], view))
        return 0;
    const float trust = j->rows->trust[row * j->model->learned.views + view];
    return trust + (1 - trust) * (float)j->model->audit.audited[view].benefit_of_doubt;
}

static void mix_with_voters(const joining *j, int64_t row, int anchor, int view,
                            const int32_t *voters, float *part)
{
    const cg_kernels *kernels = j->device->kernels;
    const int views = j->model->learned.views;
    const int64_t columns = cg_feature_columns(j->model, view);
    float total = DOUBT;
    for (int k = 0; k < CG_VOTERS && voters[k] >= 0; k++) {
        const float *trust = j->candidates->trust + (int64_t)voters[k] * views;
        const float weight = trust[anchor] * trust[view];
        kernels->combine(part, 1, part, weight, j->candidates->features[view] + voters[k] * columns,
                         columns);
        total += weight;
    }
    const float own = own_share(j, row, view);
    kernels->combine(part, (1 - own) / total, part, own, j->rows->features[view] + row * columns,
                     columns);
}

static void search_from_anchor(const joining *j, int anchor, int view, int32_t *found)
{
    const bool graph = cg_uses_graph(j->model);
    const int64_t columns = cg_feature_columns(j->model, anchor);
    const cg_search search = {
        .candidates = {graph ? j->candidates->features[anchor] : j->candidates->predictions[view],
                       j->candidates->rows, columns},
        .tags = j->candidates->presence,
        .required = cg_pair_of_views(graph ? anchor : view, view),
        .wanted = graph ? CG_VOTERS : 1,
        .scores = j->scores};
    cg_find_neighbors(j->device, &search, j->rows->features[anchor] + j->first * columns, j->count,
                      found);
}

static void join_view(const joining *j, int anchor, int view, int64_t offset)
{
    const bool graph = cg_uses_graph(j->model);
    const int64_t columns = cg_feature_columns(j->model, view);
    const int64_t joined_columns = cg_joined_columns(j->model);
    int32_t found[CG_BLOCK_ROWS * CG_VOTERS];
    if (view != anchor)
        search_from_anchor(j, anchor, view, found);
    for (int64_t i = 0; i < j->count; i++) {
        const int64_t row = j->first + i;
        float *part = j->joined + row * joined_columns + offset;
        if (anchor_of(j->rows->presence[row]) != anchor)
            continue;
        if (view == anchor)
            cg_copy(part, j->rows->features[view] + row * columns, columns);
        else if (graph)
            mix_with_voters(j, row, anchor, view, found + i * CG_VOTERS, part);
        else if (found[i] >= 0)
            cg_copy(part, j->candidates->features[view] + found[i] * columns, columns);
        if (graph && view > 0)
            j->device->kernels->scale(part, part, LATER_VIEW_WEIGHT, columns);
    }
}

void cg_join(const cg_device *device, const corregen_model *model, const cg_described *rows,
             const cg_described *candidates, float *scores, float *joined)
{
    const int views = model->learned.views;
    const int64_t columns = cg_joined_columns(model);
    joining j = {device, model, rows, candidates, scores, joined, 0, 0};
    cg_zero(joined, rows->rows * columns);
    for (; j.first < rows->rows; j.first += CG_BLOCK_ROWS) {
        j.count = cg_min(CG_BLOCK_ROWS, rows->rows - j.first);
        cg_presence anchors = 0;
        for (int64_t row = j.first; row < j.first + j.count; row++)
            anchors |= rows->presence[row] & -rows->presence[row];
        for (int anchor = 0; anchor < views; anchor++) {
            int64_t offset = 0;
            for (int view = 0; view < views && cg_has_view(anchors, anchor); view++) {
                join_view(&j, anchor, view, offset);
                offset += cg_feature_columns(model, view);
            }
        }
    }
    cg_unit_rows(device->kernels, joined, rows->rows, columns, joined, NULL);
}
