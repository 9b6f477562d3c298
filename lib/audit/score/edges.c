/* Scoring listed edges in bounded memory. The rows of one fold are profiled a tile at a time, and
 * the columns that a tile meets go by in blocks. */
#include "audit/score/profile.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "core/sort.h"

#include <math.h>

enum {
    TILE_CELLS = 1 << 22,
    MOST_TILE_EDGES = 1 << 19,
    HOST_EDGES = 1024 /* in one call */
};

typedef struct tile {
    const cg_edges *edges;
    bool apart; /* each clue has its own place in `out` */
    float *out;
    cg_profiler profiler;
    int64_t count;
    int32_t *places; /* of the tile's rows among the edges' */
    int32_t *rows;
    int32_t *blended;
    float *profiles[2];
    uint64_t *by_column; /* the tile's edges; in the block in hand, by their column's profile */
    const uint64_t *block;
} tile;

static void compare_edges(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const tile *t = context;
    const double *weights = t->profiler.scoring->weights;
    const int64_t width = cg_profile_width(&t->profiler);
    for (const uint64_t *key = t->block + begin; key < t->block + end; key++) {
        const int64_t row = cg_key_item(*key) / t->edges->width;
        const int64_t edge = t->places[row] * t->edges->width + cg_key_item(*key) % t->edges->width;
        float own[CG_CLUES];
        float *clues = t->apart ? t->out + edge * CG_CLUES : own;
        cg_compare_profiles(&t->profiler, t->profiles[0] + row * width,
                            t->profiles[1] + cg_key_number(*key) * width, clues);
        if (t->apart)
            continue;
        double sum = weights[CG_CLUES];
        for (int clue = 0; clue < CG_HOST; clue++)
            sum += weights[clue] * clues[clue];
        t->out[edge] = (float)sum;
    }
}

static corregen_status score_tile(tile *t)
{
    const cg_edges *edges = t->edges;
    const cg_device *device = t->profiler.scoring->device;
    int64_t count = 0;
    for (int64_t i = 0; i < t->count; i++) {
        const int32_t *columns = edges->columns + t->places[i] * edges->width;
        t->rows[i] = edges->rows[t->places[i]];
        t->blended[i] = edges->blended ? edges->blended[t->places[i]] : 0;
        for (int64_t k = 0; k < edges->width; k++)
            if (columns[k] >= 0)
                t->by_column[count++] = cg_key((uint32_t)columns[k], i * edges->width + k);
    }
    cg_sort_keys(t->by_column, count);
    CG_TRY(cg_write_profiles(&t->profiler, 0, t->rows, edges->blended ? t->blended : NULL, t->count,
                             t->profiles[0]));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        int32_t columns[CG_PROFILED_ROWS];
        int64_t listed = 0;
        for (; end < count; end++) {
            const int32_t column = (int32_t)cg_key_number(t->by_column[end]);
            const bool is_new = listed == 0 || column != columns[listed - 1];
            if (is_new && listed == CG_PROFILED_ROWS)
                break;
            listed += is_new;
            columns[listed - 1] = column;
            t->by_column[end] = cg_key((uint32_t)listed - 1, cg_key_item(t->by_column[end]));
        }
        CG_TRY(cg_progress(device, 0, 1));
        CG_TRY(cg_write_profiles(&t->profiler, 1, columns, NULL, listed, t->profiles[1]));
        t->block = t->by_column + first;
        cg_parallel_ranges(device->threads, end - first, cg_profile_width(&t->profiler),
                           compare_edges, t);
    }
    return CORREGEN_OK;
}

static corregen_status score_folds(tile *t, const cg_scoring *scoring, cg_arena *scratch)
{
    const cg_edges *edges = t->edges;
    int64_t members[CG_FOLDS + 1] = {0};
    int64_t most = 0;
    for (int64_t i = 0; i < edges->count; i++)
        members[edges->folds[i]]++;
    for (int fold = 0; fold < CG_FOLDS; fold++)
        most = cg_max(most, members[fold]);
    if (most == 0)
        return CORREGEN_OK;
    const int64_t columns = cg_min(CG_PROFILED_ROWS, most * edges->width);
    int64_t width = 0;
    CG_TRY(cg_profiler_open(&t->profiler, scoring, columns, scratch, &width));
    const int64_t capacity =
        cg_min(most, edges->are_local
                         ? CG_PROFILED_ROWS
                         : cg_max(1, cg_min(TILE_CELLS / width, MOST_TILE_EDGES / edges->width)));
    t->places = CG_NEW(scratch, int32_t, capacity);
    t->rows = CG_NEW(scratch, int32_t, capacity);
    t->blended = CG_NEW(scratch, int32_t, capacity);
    t->by_column = CG_NEW_TABLE(scratch, uint64_t, capacity, edges->width);
    t->profiles[0] = CG_NEW_TABLE(scratch, float, capacity, width);
    t->profiles[1] = CG_NEW_TABLE(scratch, float, columns, width);
    CG_TRY(cg_arena_status(scratch));
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        if (members[fold] > 0)
            cg_profiler_use_fold(&t->profiler, fold);
        for (int64_t i = 0; members[fold] > 0; members[fold] -= t->count) {
            for (t->count = 0; i < edges->count && t->count < capacity; i++)
                if (edges->folds[i] == fold)
                    t->places[t->count++] = (int32_t)i;
            CG_TRY(score_tile(t));
        }
    }
    return CORREGEN_OK;
}

/* The host knows no blends, and is asked about the row itself. */
static corregen_status ask_host(const cg_scoring *s, const cg_edges *edges, bool apart, float *out)
{
    for (int64_t edge = 0; edge < edges->count * edges->width;) {
        int64_t asked[HOST_EDGES];
        int64_t rows[2][HOST_EDGES];
        float scores[HOST_EDGES] = {0};
        int64_t count = 0;
        for (; edge < edges->count * edges->width && count < HOST_EDGES; edge++) {
            if (edges->columns[edge] < 0)
                continue;
            rows[0][count] = cg_row_number(&s->sides[0], edges->rows[edge / edges->width]);
            rows[1][count] =
                cg_row_number(&s->sides[1], edges->columns[edge]) - s->sides[1].data->second_pile;
            asked[count++] = edge;
        }
        if (count > 0)
            CG_TRY(cg_callback_result(
                s->host->score(s->host->user, s->view, rows[0], rows[1], count, scores),
                "scorer's"));
        for (int64_t k = 0; k < count; k++) {
            if (!isfinite(scores[k]))
                return CG_FAIL(CORREGEN_ERROR_NUMERIC,
                               "the scorer gave %g for row %lld of view 0 and row %lld of view %d",
                               scores[k], (long long)rows[0][k], (long long)rows[1][k], s->view);
            if (apart)
                out[asked[k] * CG_CLUES + CG_HOST] = scores[k];
            else
                out[asked[k]] += (float)(s->weights[CG_HOST] * scores[k]);
        }
    }
    return CORREGEN_OK;
}

static corregen_status visit_edges(const cg_scoring *scoring, const cg_edges *edges, bool apart,
                                   float *out)
{
    tile t = {edges, apart, .out = out};
    cg_arena scratch = cg_arena_like(scoring->memory);
    CG_TRY(cg_arena_release(&scratch, score_folds(&t, scoring, &scratch)));
    return scoring->weights[CG_HOST] != 0 ? ask_host(scoring, edges, apart, out) : CORREGEN_OK;
}

corregen_status cg_score_edges(const cg_scoring *scoring, const cg_edges *edges, float *scores)
{
    return visit_edges(scoring, edges, false, scores);
}

corregen_status cg_find_clues(const cg_scoring *scoring, const cg_edges *edges, float *clues)
{
    return visit_edges(scoring, edges, true, clues);
}
