/* The repair across the shards of a group. Each process gathers the doubted pairs of all, and
 * matches them as a lone process would its pool. All get the same answer, so no row is named twice.
 * A slipped run lies within a shard, and keeps the repair that was found there. */
#include "audit/em.h"
#include "audit/findings/results.h"
#include "core/error.h"
#include "core/numbers.h"

#define DOUBTED 0.9F /* a given pair's probability */

typedef struct crossing {
    const cg_audit *audit;
    const cg_device *device;
    const corregen_results *results;
    corregen_data shard; /* with its group */
    int view;
    cg_arena arena;
    double *starts; /* of each rank among the gathered rows */
    cg_sample gathered;
} crossing;

static void put_partner(const crossing *c, int64_t row, int32_t rank, cg_belief partner)
{
    const int64_t at = row * c->shard.views + c->view;
    CG_PUT(c->results->group_partner_rank, at, partner.column < 0 ? -1 : rank);
    CG_PUT(c->results->group_partner, at, partner.column);
    CG_PUT(c->results->group_partner_probability, at, partner.probability);
}

static corregen_status gather_doubted(crossing *c, const cg_match *m, const cg_verdict *verdicts)
{
    const int64_t rows = c->shard.rows;
    bool *slipped = CG_NEW(&c->arena, bool, rows); /* of each change group */
    int64_t *doubted = CG_NEW(&c->arena, int64_t, rows);
    c->starts = CG_NEW(&c->arena, double, c->shard.group.ranks + 1);
    CG_TRY(cg_arena_status(&c->arena));
    for (int64_t row = 0; row < rows; row++)
        if (verdicts[row].group >= 0)
            slipped[verdicts[row].group] |= verdicts[row].cause == CORREGEN_CAUSE_SLIP;
    cg_kept_rows kept = {doubted, 0};
    for (int64_t row = 0; row < rows; row++) {
        const int32_t group = verdicts[row].group;
        const bool in_doubt =
            group >= 0 ? !slipped[group]
                       : m->pairs[row].given < DOUBTED && !cg_stands_unjudged(&m->pairs[row], row);
        if (in_doubt && cg_has_side(m, 1, row))
            doubted[kept.count++] = row;
    }
    return cg_sample_gather(&c->shard, &kept, c->starts, &c->arena, &c->gathered);
}

/* The shares are those of all the group's pairs, not of the few that were picked. */
static corregen_status match_gathered(crossing *c, const cg_match *own, cg_features sides[2],
                                      cg_match *m)
{
    const corregen_data *data = c->gathered.data;
    double sums[] = {1, own->listed_pairs, own->shares.suspect, own->shares.wrong,
                     own->shares.similar};
    CG_TRY(cg_group_sum(&c->shard.group, sums, CG_LENGTH(sums), CORREGEN_FLOAT64));
    for (int side = 0; side < 2; side++) {
        const int view = cg_linked_view(c->view, side);
        CG_TRY(cg_features_open(&sides[side], &c->audit->readings[view], c->device, data, view,
                                &c->arena));
        CG_TRY(cg_features_keep(&sides[side], &c->arena));
    }
    CG_TRY(cg_open_match(m, c->audit, c->view, sides, &c->arena));
    cg_use_link(m, &c->audit->links[c->view], NULL);
    m->shares = m->calibration->shares;
    m->listed_pairs = sums[1];
    m->shares.suspect = sums[2] / sums[0];
    m->shares.wrong = sums[3] / sums[0];
    m->shares.similar = sums[4] / sums[0];
    CG_TRY(cg_list_given_pairs(m));
    return cg_match_pool(m, &(cg_hints){0});
}

static corregen_status cross(crossing *c, const cg_match *own)
{
    cg_verdict *verdicts = CG_NEW(&c->arena, cg_verdict, c->shard.rows);
    CG_TRY(cg_arena_status(&c->arena));
    CG_TRY(cg_reach_verdicts(own, &c->arena, verdicts, &(int32_t){0}));
    for (int32_t row = 0; row < c->shard.rows; row++)
        put_partner(c, row, c->shard.group.rank, cg_partner_of(own, &verdicts[row], row));
    if (c->shard.group.ranks == 1)
        return CORREGEN_OK;
    CG_TRY(gather_doubted(c, own, verdicts));
    if (c->gathered.count == 0)
        return CORREGEN_OK;

    cg_features sides[2];
    cg_match all;
    verdicts = CG_NEW(&c->arena, cg_verdict, c->gathered.count);
    CG_TRY(match_gathered(c, own, sides, &all));
    CG_TRY(cg_reach_verdicts(&all, &c->arena, verdicts, &(int32_t){0}));
    double *numbers = CG_NEW(&c->arena, double, c->gathered.count); /* each row's in its shard */
    CG_TRY(cg_arena_status(&c->arena));
    for (int64_t i = 0; i < c->gathered.own_count; i++)
        numbers[c->gathered.first_own + i] = (double)c->gathered.own_rows[i];
    CG_TRY(cg_group_sum(&c->shard.group, numbers, c->gathered.count, CORREGEN_FLOAT64));
    for (int64_t i = 0; i < c->gathered.own_count; i++) {
        const int32_t row = (int32_t)(c->gathered.first_own + i);
        cg_belief partner = cg_partner_of(&all, &verdicts[row], row);
        int32_t rank = 0;
        while (c->starts[rank + 1] <= partner.column)
            rank++;
        partner.column = partner.column < 0 ? -1 : (int32_t)numbers[partner.column];
        put_partner(c, c->gathered.own_rows[i], rank, partner);
    }
    return CORREGEN_OK;
}

corregen_status cg_write_group_partners(const cg_audit *audit, const cg_pairing *pairing,
                                        const cg_device *device, const corregen_group *group,
                                        const corregen_results *results, const cg_arena *memory)
{
    const cg_device staged = cg_device_in_stage(device, "shards");
    const cg_device in_place = cg_device_in_place(&staged);
    crossing c = {audit, &in_place, results, *pairing->data, .arena = cg_arena_like(memory)};
    c.shard.group = *group;
    for (c.view = 0; cg_wants_group_partners(results) && c.view < c.shard.views; c.view++) {
        const cg_match *own = &pairing->links[c.view];
        if (c.view > 0 && own->pairs) {
            CG_TRY(cg_arena_release(&c.arena, cross(&c, own)));
            continue;
        }
        for (int32_t row = 0; row < c.shard.rows; row++)
            put_partner(&c, row, group->rank, cg_unjudged_partner(audit, &c.shard, c.view, row));
    }
    return CORREGEN_OK;
}
