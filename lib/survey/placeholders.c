/* A placeholder is one row that many unrelated samples share, in a view whose other rows vary: what
 * an encoder gives for an image that failed to load. An image with seven captions is none, for the
 * other images repeat too. Nor is a common true value, whose samples are alike in another view. */
#include "core/error.h"
#include "core/numbers.h"
#include "core/random.h"
#include "core/sort.h"
#include "data/mask.h"
#include "data/moments.h"
#include "survey/survey.h"

#include <math.h>

enum {
    LEAST_REPEATS = 10, /* times those of the view's typical row */
    MOST_TRIED = 8,
    MOST_MEMBERS = 256,
    RANDOM_GROUPS = 12
};

#define RELATED 3.0 /* deviations of a group's remoteness over that of random groups */

typedef struct search {
    const cg_sampled_view *view;
    cg_sampled_view other;
    cg_census census; /* of the other view */
    int64_t count;
    int64_t *rows; /* that have both views */
    uint64_t *hashes;
    uint64_t *by_hash;
    uint64_t *by_size; /* of the groups of equal rows, each known by its start in `by_hash` */
} search;

static void hash_row(void *context, const corregen_matrix *matrix, int64_t row)
{
    search *s = context;
    s->hashes[s->count] = cg_row_hash(matrix, row);
    s->by_hash[s->count] = cg_key((uint32_t)cg_mix(s->hashes[s->count]), s->count);
    s->count++;
}

static int64_t group_equal_rows(const search *s)
{
    int64_t groups = 0;
    cg_sort_keys(s->by_hash, s->count);
    for (int64_t first = 0, end = 0; first < s->count; first = end) {
        while (end < s->count && cg_key_number(s->by_hash[end]) == cg_key_number(s->by_hash[first]))
            end++;
        s->by_size[groups++] = cg_key((uint32_t)(end - first), first);
    }
    cg_sort_keys(s->by_size, groups);
    return groups;
}

/* How far the rows' mean lies from that of all rows, in the other view. */
static corregen_status measure_remoteness(const search *s, const int64_t *rows, int64_t count,
                                          double *remoteness)
{
    const corregen_data *data = s->view->sample->data;
    const cg_sample group = {.data = data, .rows = rows, .count = count};
    cg_sampled_view other = s->other;
    other.sample = &group;
    cg_arena scratch = cg_arena_like(other.memory);
    cg_census census;
    const corregen_status status = cg_take_census(&other, NULL, &scratch, &census);
    *remoteness = 0;
    for (int64_t j = 0; status == CORREGEN_OK && j < data->columns[other.view]; j++) {
        const cg_column *all = &s->census.columns[j];
        /* Over the deviation, so that neither large units nor rare columns take over. */
        if (all->variance > 0 && census.columns[j].cells > 0)
            *remoteness += pow(census.columns[j].mean - all->mean, 2) / sqrt(all->variance);
    }
    return cg_arena_release(&scratch, status);
}

static corregen_status is_unrelated(const search *s, int64_t first, int64_t size, bool *unrelated)
{
    const int64_t count = cg_min(size, MOST_MEMBERS);
    cg_random random = cg_random_stream(0, CG_RANDOM_SAMPLE, first);
    int64_t rows[MOST_MEMBERS];
    double remoteness = 0;
    cg_moments by_chance = {0};
    for (int group = 0; group < RANDOM_GROUPS; group++) {
        for (int64_t i = 0; i < count; i++)
            rows[i] = s->rows[cg_random_below(&random, s->count)];
        CG_TRY(measure_remoteness(s, rows, count, &remoteness));
        cg_moments_add(&by_chance, log1p(remoteness * (double)count));
    }
    for (int64_t i = 0; i < count; i++)
        rows[i] = s->rows[cg_key_item(s->by_hash[first + i * size / count])];
    CG_TRY(measure_remoteness(s, rows, count, &remoteness));
    *unrelated = log1p(remoteness * (double)count) <
                 by_chance.mean + RELATED * sqrt(by_chance.squares / (RANDOM_GROUPS - 1));
    return CORREGEN_OK;
}

static corregen_status find(search *s, cg_arena *scratch, cg_placeholders *found)
{
    const cg_sample *sample = s->view->sample;
    const cg_presence both = cg_pair_of_views(s->view->view, s->other.view);
    s->rows = CG_NEW(scratch, int64_t, sample->count);
    s->hashes = CG_NEW(scratch, uint64_t, sample->count);
    s->by_hash = CG_NEW(scratch, uint64_t, sample->count);
    s->by_size = CG_NEW(scratch, uint64_t, sample->count);
    CG_TRY(cg_arena_status(scratch));
    cg_sample paired = {.data = sample->data, .rows = s->rows};
    for (const int64_t *row = sample->rows; row < sample->rows + sample->count; row++)
        if (cg_has_views(sample->data->presence[*row], both))
            s->rows[paired.count++] = *row;
    CG_TRY(cg_sample_visit(&paired, s->view->view, hash_row, s));
    const int64_t groups = group_equal_rows(s);
    const int64_t typical = groups > 0 ? cg_key_number(s->by_size[groups / 2]) : 0;
    for (int64_t g = groups - 1; g >= cg_max(0, groups - MOST_TRIED); g--) {
        const int64_t size = cg_key_number(s->by_size[g]);
        const int64_t first = cg_key_item(s->by_size[g]);
        if (size < LEAST_REPEATS * typical || groups < LEAST_REPEATS || found->count == CG_MAX_LIST)
            break;
        if (g == groups - 1)
            CG_TRY(cg_take_census(&s->other, NULL, scratch, &s->census));
        bool unrelated = false;
        CG_TRY(is_unrelated(s, first, size, &unrelated));
        found->views[found->count] = s->view->view;
        found->hashes[found->count] = s->hashes[cg_key_item(s->by_hash[first])];
        found->count += unrelated;
    }
    return CORREGEN_OK;
}

corregen_status cg_find_placeholders(const cg_sampled_view *view, int other, cg_placeholders *found)
{
    search s = {.view = view, .other = *view};
    s.other.view = other;
    cg_arena scratch = cg_arena_like(view->memory);
    return cg_arena_release(&scratch, find(&s, &scratch, found));
}
