/* The few columns that are worth scoring for a row. The learned keys propose some, and so do a
 * shared space and the host, where they count. */
#include "audit/score/scorer.h"
#include "core/error.h"
#include "core/numbers.h"
#include "index/index.h"
#include "index/shortlist.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    BLOCK_ROWS = 16384,
    MOST_TABLED_CELLS = 1 << 27,
    MOST_SCORED = 1 << 21,    /* edges at once */
    MOST_HOST_EDGES = 1 << 22 /* the host's scores have no index, so it is asked about all */
};

static corregen_status write_keys(const cg_scoring *s, int fold, int side, cg_row_list list,
                                  float *keys, cg_arena *scratch)
{
    const cg_scorer *scorer = s->scorer;
    const int64_t width = cg_part_width(s->sides[side].reading, scorer->inputs[side]);
    float *inputs = CG_NEW_TABLE(scratch, float, cg_min(list.count, CG_READ_ROWS), width);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t first = 0; first < list.count; first += CG_READ_ROWS) {
        const cg_points block = {inputs, cg_min(CG_READ_ROWS, list.count - first), width};
        CG_TRY(cg_features_read(&s->sides[side], scorer->inputs[side], list.rows + first,
                                block.rows, inputs));
        cg_map_to_variates(s->device, scorer, fold, side, &block, keys + first * scorer->variates);
    }
    /* So scaled, the squared distance is that of the two variates' Gaussian. */
    float emphasis[CG_MAX_VARIATES];
    for (int64_t c = 0; c < scorer->variates; c++)
        emphasis[c] = sqrtf(scorer->correlations[c] / (1 - powf(scorer->correlations[c], 2)));
    for (int64_t i = 0; i < list.count; i++)
        s->device->kernels->multiply(keys + i * scorer->variates, emphasis, 1, scorer->variates);
    return CORREGEN_OK;
}

corregen_status cg_find_keys(const cg_scoring *scoring, int fold, int side, cg_row_list list,
                             float *keys)
{
    cg_arena scratch = cg_arena_like(scoring->memory);
    return cg_arena_release(&scratch, write_keys(scoring, fold, side, list, keys, &scratch));
}

typedef struct proposing {
    const cg_scoring *scoring;
    const cg_candidates *of;
    const cg_row_list *lists;
    int64_t quota;  /* the candidates that a row should have after this proposer */
    int32_t *found; /* rows x proposed */
} proposing;

static void accept(const proposing *p, int64_t row, const int32_t *proposed)
{
    int32_t *found = p->found + row * p->of->proposed;
    for (int64_t k = 0; k < p->quota; k++) {
        int64_t place = 0;
        while (place < p->quota && found[place] >= 0 && found[place] != proposed[k])
            place++;
        if (place < p->quota)
            found[place] = proposed[k];
    }
}

static corregen_status locate(const proposing *p, cg_clue clue, int side, cg_row_list list,
                              int64_t width, float *points)
{
    const cg_scoring *s = p->scoring;
    if (clue == CG_DENSITY)
        return cg_find_keys(s, p->of->key_fold, side, list, points);
    CG_TRY(cg_features_read(&s->sides[side], CG_COLUMNS, list.rows, list.count, points));
    cg_unit_rows(s->device->kernels, points, list.count, width, points, NULL);
    return CORREGEN_OK;
}

/* With these, the index ranks a row's keys by their Gaussian likelihood ratio and their prior. */
static void write_biases(const proposing *p, const cg_points *keys, float *biases)
{
    const float *correlations = p->scoring->scorer->correlations;
    for (int64_t i = 0; i < keys->rows; i++) {
        biases[i] = p->of->log_priors ? p->of->log_priors[i] : 0;
        for (int64_t c = 0; c < keys->columns; c++)
            biases[i] -= correlations[c] * cg_point(keys, i)[c] * cg_point(keys, i)[c] / 2;
    }
}

static corregen_status propose_by_index(const proposing *p, cg_clue clue, cg_arena *scratch)
{
    const cg_scoring *s = p->scoring;
    const int64_t width =
        clue == CG_DENSITY ? s->scorer->variates : cg_part_width(s->sides[0].reading, CG_COLUMNS);
    const int64_t most = cg_min(BLOCK_ROWS, p->lists[0].count);
    float *points = CG_NEW_TABLE(scratch, float, p->lists[1].count, width);
    float *biases = CG_NEW(scratch, float, p->lists[1].count);
    float *queries = CG_NEW_TABLE(scratch, float, most, width);
    int32_t *proposed = CG_NEW_TABLE(scratch, int32_t, most, p->quota);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(locate(p, clue, 1, p->lists[1], width, points));
    cg_index index = {{points, p->lists[1].count, width}, .biases = biases};
    if (clue == CG_DENSITY)
        write_biases(p, &index.points, biases);
    CG_TRY(cg_index_bound_search(&index, s->device, scratch));
    for (int64_t first = 0; first < p->lists[0].count; first += most) {
        const cg_row_list block = {p->lists[0].rows + first,
                                   cg_min(most, p->lists[0].count - first)};
        CG_TRY(locate(p, clue, 0, block, width, queries));
        CG_TRY(cg_index_search(&index, s->device, &(cg_points){queries, block.count, width},
                               (cg_neighbors){p->quota, proposed, NULL}, scratch));
        for (int64_t i = 0; i < block.count; i++)
            accept(p, first + i, proposed + i * p->quota);
    }
    return CORREGEN_OK;
}

static corregen_status propose_by_host(const proposing *p, cg_arena *scratch)
{
    const int64_t columns = p->lists[1].count;
    double weights[CG_CLUES + 1] = {[CG_HOST] = p->scoring->weights[CG_HOST]};
    cg_scoring host_alone = *p->scoring;
    host_alone.weights = weights;
    float *scores = CG_NEW(scratch, float, columns);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0; i < p->lists[0].count; i++) {
        const uint8_t no_fold = CG_FOLDS;
        float best[CG_MAX_NEIGHBORS];
        int32_t proposed[CG_MAX_NEIGHBORS];
        const cg_shortlist list = {best, proposed, p->quota};
        cg_zero(scores, columns);
        CG_TRY(cg_progress(host_alone.device, 0, 1));
        CG_TRY(cg_score_edges(
            &host_alone,
            &(cg_edges){1, columns, p->lists[0].rows + i, &no_fold, .columns = p->lists[1].rows},
            scores));
        cg_shortlist_clear(&list);
        cg_shortlist_offer(host_alone.device->kernels, &list, scores, columns, 0);
        accept(p, i, proposed);
    }
    return CORREGEN_OK;
}

static corregen_status propose(proposing *p)
{
    const cg_scoring *scoring = p->scoring;
    cg_clue proposers[3];
    int count = 0;
    if (scoring->weights[CG_HOST] != 0 && p->lists[0].count * p->lists[1].count <= MOST_HOST_EDGES)
        proposers[count++] = CG_HOST;
    if (scoring->weights[CG_SHARED] > 0)
        proposers[count++] = CG_SHARED;
    proposers[count++] = CG_DENSITY;
    memset(p->found, -1, (size_t)(p->lists[0].count * p->of->proposed) * sizeof *p->found);
    for (int i = 0; i < count; i++) {
        cg_arena scratch = cg_arena_like(scoring->memory);
        p->quota = cg_divide_up(p->of->proposed * (i + 1), count);
        CG_TRY(cg_arena_release(&scratch, proposers[i] == CG_HOST
                                              ? propose_by_host(p, &scratch)
                                              : propose_by_index(p, proposers[i], &scratch)));
    }
    return CORREGEN_OK;
}

static void keep_best(const proposing *p, int64_t row, const int32_t *places, const float *scores)
{
    const cg_candidates *c = p->of;
    float merits[CG_MAX_NEIGHBORS];
    float best[CG_MAX_NEIGHBORS];
    int32_t *found = c->found + row * c->stride;
    for (int64_t k = 0; k < c->proposed; k++)
        merits[k] =
            places[k] < 0 ? -INFINITY : scores[k] + (c->log_priors ? c->log_priors[places[k]] : 0);
    const cg_shortlist list = {best, found, c->wanted};
    cg_shortlist_clear(&list);
    cg_shortlist_offer(p->scoring->device->kernels, &list, merits, c->proposed, 0);
    for (int64_t k = 0; k < c->wanted && found[k] >= 0; k++) {
        c->scores[row * c->stride + k] = scores[found[k]];
        found[k] = places[found[k]];
    }
}

static corregen_status find(proposing *p, cg_arena *scratch)
{
    const cg_candidates *c = p->of;
    const int64_t most = cg_min(p->lists[0].count, MOST_SCORED / c->proposed);
    p->found = CG_NEW_TABLE(scratch, int32_t, p->lists[0].count, c->proposed);
    int32_t *columns = CG_NEW_TABLE(scratch, int32_t, most, c->proposed);
    float *scores = CG_NEW_TABLE(scratch, float, most, c->proposed);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(propose(p));
    for (int64_t first = 0; first < p->lists[0].count; first += most) {
        const int64_t rows = cg_min(most, p->lists[0].count - first);
        const int32_t *places = p->found + first * c->proposed;
        for (int64_t e = 0; e < rows * c->proposed; e++)
            columns[e] = places[e] < 0 ? -1 : p->lists[1].rows[places[e]];
        CG_TRY(cg_score_edges(p->scoring,
                              &(cg_edges){rows, c->proposed, p->lists[0].rows + first,
                                          c->folds + first, .columns = columns},
                              scores));
        for (int64_t i = 0; i < rows; i++)
            keep_best(p, first + i, places + i * c->proposed, scores + i * c->proposed);
    }
    return CORREGEN_OK;
}

/* A column is read for each row that it is proposed to, so the columns go into tables first. */
static corregen_status find_in_tables(const cg_scoring *scoring, const cg_candidates *c,
                                      cg_arena *scratch)
{
    cg_features columns = scoring->sides[1];
    cg_reading needed = *columns.reading;
    if (scoring->scorer->inputs[1] != CG_COLUMNS && scoring->weights[CG_SHARED] == 0)
        needed.parts[CG_COLUMNS] = (cg_transform){0};
    columns.reading = &needed;
    const int64_t count = c->lists[1].count;
    const int64_t width = cg_part_width(&needed, CG_SKETCH) + cg_part_width(&needed, CG_COLUMNS);
    if (columns.tables[CG_SKETCH] || count * width > MOST_TABLED_CELLS)
        return find(&(proposing){scoring, c, .lists = c->lists}, scratch);
    cg_features sides[2] = {scoring->sides[0]};
    cg_scoring tabled = *scoring;
    tabled.sides = sides;
    const cg_row_list lists[2] = {c->lists[0], {CG_NEW(scratch, int32_t, count), count}};
    CG_TRY(cg_features_pick(&columns, c->lists[1].rows, count, scratch, &sides[1]));
    for (int32_t i = 0; i < count; i++)
        lists[1].rows[i] = i;
    return find(&(proposing){&tabled, c, .lists = lists}, scratch);
}

corregen_status cg_find_candidates(const cg_scoring *scoring, const cg_candidates *candidates)
{
    cg_arena scratch = cg_arena_like(scoring->memory);
    return cg_arena_release(&scratch, find_in_tables(scoring, candidates, &scratch));
}
