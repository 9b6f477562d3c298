#include "audit/assignment.h"

#include <math.h>

void cg_assignment_allocate(cg_assignment *a, int64_t capacity, cg_arena *arena)
{
    *a = (cg_assignment){
        .edges = CG_NEW_TABLE(arena, cg_edge, capacity, CG_EDGES),
        .slacks = {CG_NEW(arena, double, capacity), CG_NEW(arena, double, capacity)},
        .offers = CG_NEW(arena, cg_split_sum, capacity),
        .holders = CG_NEW(arena, int32_t, capacity)};
}

static void add_term(cg_split_sum *sum, double term)
{
    const bool leads = term > sum->largest;
    sum->rest += leads ? sum->largest : term;
    sum->largest = leads ? term : sum->largest;
}

static double sum_without(const cg_split_sum *sum, double term)
{
    return sum->rest + (term < sum->largest ? sum->largest - term : 0);
}

static void make_offers(const cg_assignment *a, int64_t row)
{
    cg_edge *edges = a->edges + row * CG_EDGES;
    cg_split_sum options = {0, a->slacks[0][row]};
    for (const cg_edge *e = edges; e < edges + CG_EDGES; e++)
        if (e->column >= 0)
            add_term(&options, e->weight * e->availability);
    const double share = 1 / (options.largest + options.rest);
    for (cg_edge *e = edges; e < edges + CG_EDGES; e++) {
        if (e->column < 0)
            continue;
        e->probability = (float)(e->weight * e->availability * share);
        e->offer = e->weight / sum_without(&options, e->weight * e->availability);
        add_term(&a->offers[e->column], e->offer);
    }
}

void cg_assignment_propagate(const cg_assignment *a, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        for (int64_t column = 0; column < a->counts[1]; column++)
            a->offers[column] = (cg_split_sum){0, a->slacks[1][column]};
        for (int64_t row = 0; row < a->counts[0]; row++)
            make_offers(a, row);
        for (cg_edge *e = a->edges; e < a->edges + a->counts[0] * CG_EDGES; e++)
            if (e->column >= 0)
                e->availability = 1 / sum_without(&a->offers[e->column], e->offer);
    }
}

static double weight_between(const cg_assignment *a, int64_t row, int32_t column)
{
    const cg_edge *edges = a->edges + row * CG_EDGES;
    for (const cg_edge *e = edges; e < edges + CG_EDGES; e++)
        if (e->column == column)
            return e->weight;
    return 0;
}

static void weigh_trades_of(const cg_assignment *a, int64_t row, cg_edge *held)
{
    cg_edge *edges = a->edges + row * CG_EDGES;
    double total = 1;
    double odds[CG_EDGES] = {0};
    for (int k = 0; k < CG_EDGES; k++) {
        const int32_t other = edges[k].column < 0 ? -1 : a->holders[edges[k].column];
        if (other < 0 || other == row)
            continue;
        total += odds[k] = edges[k].weight * weight_between(a, other, held->column) /
                           (held->weight * weight_between(a, other, edges[k].column));
    }
    if (held->probability <= 1 / total)
        return;
    const double lost = held->probability - 1 / total;
    for (int k = 0; total > 1 && k < CG_EDGES; k++)
        edges[k].probability += (float)(lost * odds[k] / (total - 1));
    held->probability = (float)(1 / total);
}

void cg_assignment_weigh_trades(const cg_assignment *a)
{
    const int64_t count = a->counts[0] * CG_EDGES;
    for (int64_t column = 0; column < a->counts[1]; column++)
        a->holders[column] = -1;
    for (int64_t i = 0; i < count; i++)
        if (a->edges[i].column >= 0 && a->edges[i].probability > 0.5F)
            a->holders[a->edges[i].column] = (int32_t)(i / CG_EDGES);
    for (int64_t i = 0; i < count; i++)
        if (a->edges[i].column >= 0 && a->holders[a->edges[i].column] == i / CG_EDGES)
            weigh_trades_of(a, i / CG_EDGES, &a->edges[i]);
}
