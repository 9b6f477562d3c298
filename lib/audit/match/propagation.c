#include "audit/match/propagation.h"

#include "core/error.h"
#include "core/numbers.h"

corregen_status cg_matching_allocate(cg_matching *m, cg_arena *arena)
{
    m->ends = CG_NEW_TABLE(arena, int32_t, m->counts[0], m->width);
    m->weights = CG_NEW_TABLE(arena, float, m->counts[0], m->width);
    m->availability = CG_NEW_TABLE(arena, float, m->counts[0], m->width);
    for (int side = 0; side < 2; side++)
        m->slacks[side] = CG_NEW(arena, float, m->counts[side]);
    m->offers = CG_NEW(arena, cg_split_sum, m->counts[1]);
    m->holders = CG_NEW(arena, int32_t, m->counts[1]);
    CG_TRY(cg_arena_status(arena));
    cg_fill(m->availability, m->counts[0] * m->width, 1);
    return CORREGEN_OK;
}

static void add_term(cg_split_sum *sum, double term)
{
    sum->rest += term > sum->largest ? sum->largest : term;
    sum->largest = term > sum->largest ? term : sum->largest;
}

static double sum_without(const cg_split_sum *sum, double term)
{
    return term == sum->largest ? sum->rest : sum->largest + sum->rest - term;
}

static double pull_of(const cg_matching *m, int64_t edge)
{
    return m->ends[edge] < 0 ? 0 : (double)m->weights[edge] * m->availability[edge];
}

/* Each offer waits in the place of the answer to it. */
static void make_offers(const cg_matching *m, int64_t row)
{
    const int64_t first = row * m->width;
    cg_split_sum pulls = {0, m->slacks[0][row]};
    for (int64_t e = first; e < first + m->width; e++)
        add_term(&pulls, pull_of(m, e));
    for (int64_t e = first; e < first + m->width; e++)
        if (m->ends[e] >= 0) {
            m->availability[e] = (float)(m->weights[e] / sum_without(&pulls, pull_of(m, e)));
            add_term(&m->offers[m->ends[e]], m->availability[e]);
        }
}

void cg_propagate(const cg_matching *m, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        for (int64_t column = 0; column < m->counts[1]; column++)
            m->offers[column] = (cg_split_sum){0, m->slacks[1][column]};
        for (int64_t row = 0; row < m->counts[0]; row++)
            make_offers(m, row);
        for (int64_t e = 0; e < m->counts[0] * m->width; e++)
            if (m->ends[e] >= 0)
                m->availability[e] =
                    (float)(1 / sum_without(&m->offers[m->ends[e]], m->availability[e]));
    }
}

double cg_row_posterior(const cg_matching *m, int64_t row, double *probabilities)
{
    double total = m->slacks[0][row];
    for (int64_t k = 0; k < m->width; k++)
        total += probabilities[k] = pull_of(m, row * m->width + k);
    for (int64_t k = 0; k < m->width; k++)
        probabilities[k] /= total;
    return m->slacks[0][row] / total;
}

void cg_find_holders(const cg_matching *m)
{
    memset(m->holders, -1, (size_t)m->counts[1] * sizeof *m->holders);
    for (int64_t row = 0; row < m->counts[0]; row++) {
        double probabilities[CG_MAX_EDGES];
        cg_row_posterior(m, row, probabilities);
        for (int64_t k = 0; k < m->width; k++)
            if (probabilities[k] > 0.5)
                m->holders[m->ends[row * m->width + k]] = (int32_t)row;
    }
}

static double weight_between(const cg_matching *m, int64_t row, int32_t column)
{
    for (int64_t e = row * m->width; e < (row + 1) * m->width; e++)
        if (m->ends[e] == column)
            return m->weights[e];
    return 0;
}

void cg_weigh_trades(const cg_matching *m, int64_t row, double *probabilities)
{
    const int32_t *ends = m->ends + row * m->width;
    const float *weights = m->weights + row * m->width;
    int64_t held = 0;
    while (held < m->width && probabilities[held] <= 0.5)
        held++;
    double total = 1;
    double odds[CG_MAX_EDGES] = {0};
    for (int64_t k = 0; held < m->width && k < m->width; k++) {
        const int32_t other = ends[k] < 0 ? -1 : m->holders[ends[k]];
        if (other >= 0 && other != row)
            total += odds[k] = weights[k] * weight_between(m, other, ends[held]) /
                               (weights[held] * weight_between(m, other, ends[k]));
    }
    if (!(total > 1) || probabilities[held] <= 1 / total)
        return;
    for (int64_t k = 0; k < m->width; k++)
        probabilities[k] += (probabilities[held] - 1 / total) * odds[k] / (total - 1);
    probabilities[held] = 1 / total;
}
