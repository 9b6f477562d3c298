/* The pairs that an M-step learns from. */
#include "audit/em.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

enum {
    LEAST_RING = 3
};

#define LEAST_WEIGHT 0.05F
#define LEAST_MENDED 0.3F

/* Joins the ring of `pair` to that of `other`, which may be -1. */
static void join_rings(int32_t *next, int32_t pair, int32_t other)
{
    const int32_t after = next[pair];
    next[pair] = other < 0 ? after : next[other];
    if (other >= 0)
        next[other] = after;
}

/* A batch makes any of its pairs look right beside other batches' rows. Those with too few pairs in
 * a fold share one ring. */
static void link_strangers(const cg_training *t, const corregen_data *data, const int32_t *rows,
                           int fold, uint64_t *keys)
{
    const int64_t size = t->starts[fold + 1] - t->starts[fold];
    for (int64_t i = 0, pair = t->starts[fold]; i < size; i++, pair++)
        keys[i] = cg_key((uint32_t)cg_batch_of(data, rows[pair]), pair);
    cg_sort_keys(keys, size);
    int32_t of_few = -1;
    for (int64_t first = 0, end = 0; first < size; first = end) {
        while (end < size && cg_key_number(keys[end]) == cg_key_number(keys[first]))
            end++;
        for (int64_t i = first; i < end; i++)
            t->next[cg_key_item(keys[i])] = cg_key_item(keys[i + 1 < end ? i + 1 : first]);
        if (end - first < LEAST_RING) {
            join_rings(t->next, cg_key_item(keys[first]), of_few);
            of_few = cg_key_item(keys[first]);
        }
    }
}

static corregen_status arrange(const cg_features sides[2], const cg_member *members,
                               cg_random random, cg_arena *arena, cg_arena *scratch, cg_training *t)
{
    int32_t *rows[2] = {CG_NEW(arena, int32_t, t->count), CG_NEW(arena, int32_t, t->count)};
    int64_t *order = CG_NEW(scratch, int64_t, t->count);
    uint64_t *keys = CG_NEW(scratch, uint64_t, t->count);
    t->rows = CG_NEW(arena, int32_t, t->count);
    t->folds = CG_NEW(arena, uint8_t, t->count);
    t->next = CG_NEW(arena, int32_t, t->count);
    t->weights = CG_NEW(arena, float, t->count);
    t->mended = CG_NEW(arena, bool, t->count);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_arena_status(scratch));
    cg_random_order(&random, order, t->count, t->count);
    int32_t next = 0;
    for (int fold = 0; fold < CG_FOLDS; t->starts[++fold] = next)
        for (int64_t i = 0; i < t->count; i++) {
            const cg_member *member = &members[order[i]];
            if (member->fold != fold)
                continue;
            rows[0][next] = member->rows[0];
            rows[1][next] = member->rows[1];
            t->rows[next] = next;
            t->folds[next] = member->fold;
            t->weights[next] = member->weight;
            t->mended[next++] = member->mended;
        }
    for (int fold = 0; fold < CG_FOLDS; fold++)
        link_strangers(t, sides[0].data, rows[0], fold, keys);
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_features_pick(&sides[side], rows[side], t->count, arena, &t->sides[side]));
    return CORREGEN_OK;
}

corregen_status cg_arrange_training(const cg_features sides[2], const cg_member *members,
                                    int64_t count, cg_random random, cg_arena *arena,
                                    cg_training *training)
{
    *training = (cg_training){.count = count};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, arrange(sides, members, random, arena, &scratch, training));
}

/* A partner that the scorer picked could teach it its own errors, so it must be probable. */
static cg_member member_of(const cg_match *m, int32_t row)
{
    const cg_pair *pair = &m->pairs[row];
    const cg_belief belief = cg_belief_of(pair, row);
    const bool mended = belief.column != pair->listed;
    if (cg_has_side(m, 0, row) && cg_has_side(m, 1, belief.column) &&
        belief.probability > (mended ? LEAST_MENDED : LEAST_WEIGHT))
        return (cg_member){{row, belief.column}, belief.probability, pair->fold, mended};
    /* In piles any column is a stranger. */
    const int64_t columns = m->data->rows - m->data->second_pile;
    const int64_t stranger =
        cg_has_piles(m)
            ? m->data->second_pile + (int64_t)(cg_mix((uint64_t)row) % (uint64_t)columns)
            : row;
    return (cg_member){{row, (int32_t)stranger}, 0, pair->fold, false};
}

/* The data with side 1 in the order of the partners. Of the rows that have none it keeps enough to
 * be fair strangers, with no weight. */
static corregen_status pair_up(const cg_match *m, int64_t limit, cg_arena *arena,
                               corregen_data **paired)
{
    int32_t *order = CG_NEW(arena, int32_t, m->data->rows);
    cg_presence *presence = CG_NEW(arena, cg_presence, m->data->rows);
    CG_TRY(cg_arena_status(arena));
    const int64_t every = cg_max(1, m->data->group_usable_rows / limit);
    for (int32_t row = 0; row < m->data->rows; row++) {
        const cg_member member = member_of(m, row);
        order[row] = member.rows[1];
        presence[row] = member.weight > 0 || (row % every == 0 && cg_has_side(m, 0, row) &&
                                              cg_has_side(m, 1, member.rows[1]))
                            ? cg_pair_of_views(m->views[0], m->views[1])
                            : 0;
    }
    CG_TRY(cg_data_with_presence(m->data, presence, true, arena, paired));
    (*paired)->order[m->views[1]] = order;
    return CORREGEN_OK;
}

/* In a group, the members become rows of the gathered sample, and their other fields are shared. */
static corregen_status share_members(const cg_match *m, const cg_sample *sample, cg_arena *scratch,
                                     cg_member *members, cg_features sides[2])
{
    float(*fields)[3] = cg_allocate(scratch, sample->count, 1, sizeof *fields);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0; i < sample->count; i++)
        memcpy(fields[i], (float[]){members[i].weight, members[i].fold, members[i].mended},
               sizeof *fields);
    CG_TRY(cg_sample_share(sample, m->data, fields[0], 3));
    for (int32_t i = 0; i < sample->count; i++)
        members[i] = (cg_member){{i, i}, fields[i][0], (uint8_t)fields[i][1], fields[i][2] != 0};
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_features_open(&sides[side], sides[side].reading, sides[side].device, sample->data,
                                m->views[side], scratch));
    return CORREGEN_OK;
}

static corregen_status draw(const cg_match *m, int64_t limit, uint64_t seed, cg_arena *arena,
                            cg_arena *scratch, cg_training *training)
{
    corregen_data *paired = NULL;
    CG_TRY(pair_up(m, limit, scratch, &paired));
    if (paired->group_usable_rows < CG_LEAST_PAIRS || limit < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    cg_sample sample;
    CG_TRY(cg_sample_draw(paired, limit, seed, scratch, &sample));
    cg_member *members = CG_NEW(scratch, cg_member, sample.count);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0; i < sample.own_count; i++)
        members[sample.first_own + i] = member_of(m, (int32_t)sample.own_rows[i]);
    cg_features sides[2] = {m->scoring.sides[0], m->scoring.sides[1]};
    if (m->data->group.ranks > 1)
        CG_TRY(share_members(m, &sample, scratch, members, sides));
    return cg_arrange_training(sides, members, sample.count,
                               cg_random_stream(seed, CG_RANDOM_AUDIT, 0), arena, training);
}

corregen_status cg_draw_training(const cg_match *match, int64_t limit, uint64_t seed,
                                 cg_arena *arena, cg_training *training)
{
    *training = (cg_training){.count = 0};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, draw(match, limit, seed, arena, &scratch, training));
}
