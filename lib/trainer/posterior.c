/* The E-step. With P the transport plan for the cost 1 - similarity, a the queries' mass and T the
 * diagonal matrix of the trust in the given pairs, which is I unless the audit says otherwise,
 *     within a view    Q = (1 - beta) I + beta P / a,      without virtual samples
 *     across views     Q = pair_share T + (I - pair_share T) P / ((1 - rho) a).
 * DIVIDE has Q = T / 2 + T G^5 / 2 instead, for a random walk G over the keys. */
#include "trainer/objective.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/products.h"

#include <inttypes.h>
#include <math.h>

#define WALK_TEMPERATURE 0.1F
#define WALK_SHARE       0.5F

void cg_objective_allocate(cg_objective *objective, const cg_device *device,
                           const cg_settings *settings, int64_t max_batch, cg_arena *arena)
{
    *objective = (cg_objective){.device = *device, .settings = settings};
    cg_sinkhorn_allocate(&objective->sinkhorn, device, settings, max_batch, max_batch, arena);
    for (int i = 0; settings->posterior == CG_POSTERIOR_DIVIDE && i < CG_LENGTH(objective->walks);
         i++)
        objective->walks[i] = CG_NEW_TABLE(arena, float, max_batch, max_batch);
    objective->row_factors = CG_NEW(arena, double, max_batch);
    objective->rows = CG_NEW(arena, cg_row_terms, max_batch);
}

void cg_normalize_mass(float *weights, int64_t count)
{
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += weights[i];
    for (int64_t i = 0; i < count; i++)
        weights[i] = (float)(total > 0 ? weights[i] / total : 1 / (double)count);
    /* The solver flushes subnormal numbers, and must agree with itself on which masses are 0. */
    for (int64_t i = 0; i < count; i++)
        weights[i] = isnormal(weights[i]) ? weights[i] : 0;
}

corregen_status cg_check_weights(const float *weights, int64_t count, const char *name)
{
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(weights[i]) || weights[i] < 0)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "entry %" PRId64 " of %s is %g; a weight must be finite and at least 0",
                           i, name, weights[i]);
    return CORREGEN_OK;
}

void cg_compare(const cg_objective *objective, cg_problem *problem)
{
    const corregen_posterior *p = &problem->shown;
    cg_stable_product(&objective->device, CG_ABT, p->rows, p->columns, p->dimensions, p->queries,
                      p->keys, problem->similarity);
}

static void add_given_pairs(const cg_problem *problem, float share)
{
    const corregen_posterior *p = &problem->shown;
    for (int64_t i = 0; i < p->rows; i++)
        if (problem->pairs[i] >= 0)
            p->q[i * p->columns + problem->pairs[i]] += share * problem->trust[i];
}

void cg_given_posterior(const cg_problem *problem)
{
    cg_zero(problem->shown.q, problem->shown.rows * problem->shown.columns);
    add_given_pairs(problem, 1);
}

static void transport_posterior(cg_objective *objective, const cg_problem *problem)
{
    const corregen_posterior *p = &problem->shown;
    const cg_settings *settings = objective->settings;
    const bool within = p->query_view == p->key_view;
    cg_sinkhorn *solver = &objective->sinkhorn;
    cg_copy(solver->rows.mass, p->query_mass, p->rows);
    cg_copy(solver->columns.mass, p->key_mass, p->columns);
    const cg_cost cost = {corregen_matrix_of(problem->similarity, p->rows, p->columns), .sign = -1,
                          .shift = 1};
    const double rho = within ? 0 : settings->rho;
    const double given = within ? 1 - settings->beta : settings->pair_share;
    cg_sinkhorn_solve(solver, &cost, rho, p->q);
    for (int64_t i = 0; i < p->rows; i++)
        objective->row_factors[i] =
            p->query_mass[i] > 0 ? (1 - given * problem->trust[i]) / p->query_mass[i] : 0;
    cg_sinkhorn_form_plan(solver, 1 / (1 - rho), objective->row_factors);
    add_given_pairs(problem, (float)given);
}

static void walk_posterior(const cg_objective *objective, const cg_problem *problem)
{
    const cg_device *device = &objective->device;
    const corregen_posterior *p = &problem->shown;
    const int64_t m = p->columns;
    float *one = objective->walks[0];
    float *two_then_five = objective->walks[1];
    float *four = objective->walks[2];
    cg_quick_product(device, CG_ABT, m, m, p->dimensions, p->keys, p->keys, one);
    for (float *row = one; row < one + m * m; row += m)
        device->kernels->scale(row, row,
                               1 / device->kernels->exp(row, row, 1, 2 / WALK_TEMPERATURE, m), m);
    cg_quick_product(device, CG_AB, m, m, m, one, one, two_then_five);
    cg_quick_product(device, CG_AB, m, m, m, two_then_five, two_then_five, four);
    cg_quick_product(device, CG_AB, m, m, m, four, one, two_then_five);

    cg_zero(p->q, p->rows * m);
    for (int64_t i = 0; i < p->rows; i++)
        if (problem->pairs[i] >= 0)
            device->kernels->scale(p->q + i * m, two_then_five + problem->pairs[i] * m,
                                   WALK_SHARE * problem->trust[i], m);
    add_given_pairs(problem, 1 - WALK_SHARE);
}

void cg_infer_posterior(cg_objective *objective, const cg_problem *problem)
{
    if (objective->settings->posterior == CG_POSTERIOR_TRANSPORT)
        transport_posterior(objective, problem);
    else if (objective->settings->posterior == CG_POSTERIOR_DIVIDE)
        walk_posterior(objective, problem);
    else
        cg_given_posterior(problem);
}
