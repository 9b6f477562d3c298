#include "audit/findings/verdicts.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"

enum {
    SHORTEST_SLIP = 3,
    FEWEST_JUDGED = 25 /* in a shorter list, one error is bad luck already */
};

#define LEAST_PROBABLE 0.7F
#define NAMING_ERROR   0.06 /* expected among the changes */
#define ACCUSING_ERROR 0.09
#define BAD_LUCK       0.04 /* what 2.5 standard deviations may add to either */
#define CONFIRMED      0.9F

/* `order` has the chances of an error. Returns how many of the first may be acted on: the fewer
 * they are, the surer each must be. */
static int64_t count_safe(const uint64_t *order, int64_t count, double error_share)
{
    int64_t safe = 0;
    double errors = 0;
    for (int64_t i = 0; i < count; i++) {
        errors += cg_key_number(order[i]) / 1e9;
        const double judged = (double)cg_max(i + 1, FEWEST_JUDGED);
        if (errors <= error_share * (double)(i + 3) &&
            errors + 2.5 * sqrt(errors) <= (error_share + BAD_LUCK) * judged)
            safe = i + 1;
    }
    return safe;
}

static uint64_t error_key(float probability, int64_t row)
{
    return cg_key((uint32_t)(1e9 * fmin(1, fmax(0, 1.0 - probability))), row);
}

static corregen_finding first_finding(const cg_match *m, int64_t row)
{
    const cg_pair *pair = &m->pairs[row];
    if (!cg_has_pair(m, row))
        return CORREGEN_PAIR_ABSENT;
    if (cg_stands_unjudged(pair, row))
        return CORREGEN_PAIR_UNFAMILIAR;
    return pair->confirmed && pair->given >= CONFIRMED ? CORREGEN_PAIR_RIGHT : CORREGEN_PAIR_UNSURE;
}

/* A row without its given column is named only as a part of a slipped run. */
static void name_partners(const cg_match *m, uint64_t *order, cg_verdict *verdicts)
{
    int64_t count = 0;
    for (int64_t row = 0; row < m->data->rows; row++) {
        const cg_pair *pair = &m->pairs[row];
        if (pair->probabilities[0] >= LEAST_PROBABLE && !cg_is_known(m, row) &&
            (cg_has_pair(m, row) || cg_has_piles(m) || pair->others[0] == pair->listed))
            order[count++] = error_key(pair->probabilities[0], row);
    }
    cg_sort_keys(order, count);
    count = count_safe(order, count, NAMING_ERROR);
    for (int64_t i = 0; i < count; i++) {
        const int32_t row = cg_key_item(order[i]);
        const cg_pair *pair = &m->pairs[row];
        if (verdicts[pair->others[0]].taker >= 0)
            continue;
        verdicts[pair->others[0]].taker = row;
        verdicts[row].finding = CORREGEN_PAIR_MOVED;
        verdicts[row].cause =
            pair->others[0] == pair->listed ? CORREGEN_CAUSE_SLIP : CORREGEN_CAUSE_UNKNOWN;
    }
}

/* A run that is too short to change the listing shows in the partners alone. */
static void find_short_slips(const cg_match *m, cg_verdict *verdicts)
{
    for (int64_t row = 0, length = 0; row < m->data->rows; row++) {
        const bool goes_on =
            length > 0 && m->pairs[row].others[0] == m->pairs[row - 1].others[0] + 1;
        length = verdicts[row].finding != CORREGEN_PAIR_MOVED ? 0 : goes_on ? length + 1 : 1;
        for (int64_t back = 0; length >= SHORTEST_SLIP && back < SHORTEST_SLIP; back++)
            verdicts[row - back].cause = CORREGEN_CAUSE_SLIP;
    }
}

static void accuse(const cg_pair *pair, cg_verdict *verdict)
{
    if (verdict->finding == CORREGEN_PAIR_MOVED)
        return;
    const bool repeats = pair->related >= 0 && verdict->taker < 0;
    verdict->finding = repeats && !pair->mixed ? CORREGEN_PAIR_DUPLICATE : CORREGEN_PAIR_WRONG;
    if (repeats)
        verdict->cause = pair->mixed ? CORREGEN_CAUSE_MIXTURE : CORREGEN_CAUSE_COPY;
}

/* Each pair's probability rests on the rate, so if that is too high they are all wrong together.
 * Returns the share of the accusations that stand however an unreliable rate turns out. */
static float share_beyond_doubt(const cg_match *m)
{
    const double rate = m->rate.value;
    const double sampling = 5 * sqrt(rate * (1 - rate) / fmax(1, m->listed_pairs));
    const double doubt =
        m->rate.interval[1] - m->rate.interval[0] - fmax(sampling, CG_WIDEST_RELIABLE_INTERVAL);
    return doubt > 0 ? (float)(1 - doubt / fmax(rate, doubt)) : 1;
}

static void accuse_pairs(const cg_match *m, uint64_t *order, cg_verdict *verdicts)
{
    const float standing = share_beyond_doubt(m);
    int64_t count = 0;
    for (int64_t row = 0; row < m->data->rows; row++) {
        if (!cg_has_pair(m, row))
            continue;
        if (verdicts[row].taker >= 0)
            accuse(&m->pairs[row], &verdicts[row]);
        const float wrong =
            (1 - m->pairs[row].given) * (m->pairs[row].listed == row ? standing : 1);
        if (wrong >= LEAST_PROBABLE)
            order[count++] = error_key(wrong, row);
    }
    cg_sort_keys(order, count);
    count = count_safe(order, count, ACCUSING_ERROR);
    for (int64_t i = 0; i < count; i++)
        accuse(&m->pairs[cg_key_item(order[i])], &verdicts[cg_key_item(order[i])]);
}

/* Names the swaps and the cycles: chains of changes that come back to their start. */
static void find_cycles(const cg_match *m, uint64_t *seen, cg_verdict *verdicts)
{
    memset(seen, 0, (size_t)m->data->rows * sizeof *seen);
    for (int32_t first = 0; first < m->data->rows; first++) {
        int64_t length = 0;
        int32_t row = first;
        for (; !seen[row] && verdicts[row].finding == CORREGEN_PAIR_MOVED;
             row = m->pairs[row].others[0], length++)
            seen[row] = 1;
        length = row == first ? length : 0;
        for (int64_t i = 0; i < length; i++, row = m->pairs[row].others[0])
            if (verdicts[row].cause == CORREGEN_CAUSE_UNKNOWN)
                verdicts[row].cause = length == 2 ? CORREGEN_CAUSE_SWAP : CORREGEN_CAUSE_CYCLE;
    }
}

static int32_t root_of(uint64_t *parents, int32_t row)
{
    while (parents[row] != (uint64_t)row)
        row = (int32_t)(parents[row] = parents[parents[row]]);
    return row;
}

static void join(uint64_t *parents, int32_t a, int32_t b)
{
    const int32_t roots[2] = {root_of(parents, a), root_of(parents, b)};
    parents[cg_max(roots[0], roots[1])] = (uint64_t)cg_min(roots[0], roots[1]);
}

bool cg_slip_goes_on(const cg_match *m, int64_t earlier, int64_t row)
{
    const int64_t offset = m->pairs[earlier].others[0] - earlier;
    for (int64_t between = earlier + 1; between < row; between++)
        if (m->pairs[between].listed >= 0 && m->pairs[between].listed != between + offset)
            return false;
    return m->pairs[row].others[0] == row + offset;
}

/* A row that takes a column changes together with the row that had it, and with its slipped run. */
static void number_groups(const cg_match *m, uint64_t *parents, cg_verdict *verdicts,
                          int32_t *groups)
{
    for (int32_t row = 0; row < m->data->rows; row++)
        parents[row] = (uint64_t)row;
    for (int32_t row = 0, slipped = -1; row < m->data->rows; row++) {
        if (verdicts[row].taker >= 0)
            join(parents, row, verdicts[row].taker);
        if (verdicts[row].cause != CORREGEN_CAUSE_SLIP)
            continue;
        if (slipped >= 0 && cg_slip_goes_on(m, slipped, row))
            join(parents, row, slipped);
        slipped = row;
    }
    for (int32_t row = 0; row < m->data->rows; row++) {
        cg_verdict *root = &verdicts[root_of(parents, row)];
        if (verdicts[row].finding != CORREGEN_PAIR_MOVED && verdicts[row].taker < 0)
            continue;
        root->group = root->group < 0 ? (*groups)++ : root->group;
        verdicts[row].group = root->group;
    }
}

corregen_status cg_reach_verdicts(const cg_match *m, const cg_arena *memory, cg_verdict *verdicts,
                                  int32_t *groups)
{
    cg_arena scratch = cg_arena_like(memory);
    uint64_t *room = CG_NEW(&scratch, uint64_t, m->data->rows);
    CG_TRY(cg_arena_status(&scratch));
    for (int64_t row = 0; row < m->data->rows; row++)
        verdicts[row] =
            (cg_verdict){-1, -1, (uint8_t)first_finding(m, row), CORREGEN_CAUSE_UNKNOWN};
    name_partners(m, room, verdicts);
    find_short_slips(m, verdicts);
    accuse_pairs(m, room, verdicts);
    find_cycles(m, room, verdicts);
    number_groups(m, room, verdicts, groups);
    return cg_arena_release(&scratch, CORREGEN_OK);
}
