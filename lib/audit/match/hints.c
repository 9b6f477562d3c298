/* Each likely edge of the pool votes for its offset. Votes for one offset from rows that follow
 * each other closely make a chain, and a chain that is too long for chance is a hint of a slip. */
#include "audit/match/match.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

enum {
    WIDEST_GAP = 8 /* between two rows of a chain */
};

#define LIKELY 0.01

/* Returns their number; `votes` may be NULL. */
static int64_t cast_votes(const cg_pool *pool, uint64_t *votes)
{
    const cg_matching *m = &pool->matching;
    int64_t count = 0;
    for (int64_t i = 0; i < m->counts[0]; i++) {
        double probabilities[CG_MAX_EDGES];
        cg_row_posterior(m, i, probabilities);
        for (int64_t k = 1; k < m->width; k++) {
            if (!(probabilities[k] > LIKELY * (1 - probabilities[0]) &&
                  probabilities[0] < 1 - LIKELY))
                continue;
            const int32_t row = pool->lists[0].rows[i];
            if (votes)
                votes[count] =
                    cg_key((uint32_t)(pool->lists[1].rows[m->ends[i * m->width + k]] - row), row);
            count++;
        }
    }
    return count;
}

static void add_hint(cg_hints *hints, cg_hint hint)
{
    for (cg_hint *known = hints->items; known < hints->items + hints->count; known++)
        if (known->offset == hint.offset && known->first <= hint.last && hint.first <= known->last)
            return;
    if (hints->count < CG_MAX_HINTS)
        hints->items[hints->count++] = hint;
}

static corregen_status find_hints(const cg_pool *pool, cg_hints *hints, cg_arena *scratch)
{
    const int64_t count = cast_votes(pool, NULL);
    uint64_t *votes = CG_NEW(scratch, uint64_t, count);
    CG_TRY(cg_arena_status(scratch));
    cast_votes(pool, votes);
    cg_sort_keys(votes, count);
    const double rows = (double)pool->match->data->rows;
    const double voters = (double)pool->lists[0].count;
    const double chance_of_next = fmin(0.5, WIDEST_GAP * (double)count / voters / rows);
    const double least_length = 1 + log(0.1 / (double)cg_max(1, count)) / log(chance_of_next);
    for (int64_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && votes[last + 1] - votes[last] <= WIDEST_GAP)
            last++;
        if ((double)(last - first + 1) >= least_length)
            add_hint(hints, (cg_hint){(int32_t)cg_key_number(votes[first]),
                                      cg_key_item(votes[first]), cg_key_item(votes[last])});
    }
    return CORREGEN_OK;
}

corregen_status cg_find_hints(const cg_pool *pool, cg_hints *hints)
{
    cg_arena scratch = cg_arena_like(pool->match->scoring.memory);
    return cg_arena_release(&scratch, find_hints(pool, hints, &scratch));
}
