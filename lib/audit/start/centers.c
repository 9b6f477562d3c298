/* Gromov-Wasserstein between two sets of centres: the plan T that maximises <A T B, T>, for their
 * Gram matrices A and B. Each step solves entropic transport with the gains A T B, a little colder
 * than the last. It has many local maxima, so it starts from many random plans. */
#include "audit/start/centers.h"

#include "audit/start/start.h"
#include "cluster/kmeans.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"
#include "kernels/products.h"
#include "transport/sinkhorn.h"

enum {
    K = 20, /* centres, at most */
    D = CG_LEADING,
    CLUSTERINGS = 8,
    KEPT_CLUSTERINGS = 4,
    KMEANS_ROUNDS = 12,
    PLANS = 24,
    STEPS = 16,
    SINKHORN_ROUNDS = 10
};

/* The regularisation, in deviations of the gains. */
#define RANDOM_REG 0.33
#define FIRST_REG  0.5
#define LAST_REG   0.15

typedef struct center_set {
    float values[K * D];
    float shares[K];
    float gram[K * K]; /* of unit norm */
} center_set;

typedef struct problem {
    cg_device device;
    int64_t count; /* of each side's centres */
    center_set sides[2];
    float hinted[K * K]; /* what the known pairs add to the gains, at unit deviation */
    cg_sinkhorn solver;
    float plan[K * K];
    float gains[K * K];
} problem;

static corregen_status find_centers(const problem *p, const cg_points *rows, uint64_t seed,
                                    cg_arena *scratch, center_set *set)
{
    const int64_t k = p->count;
    int32_t *cluster = CG_NEW(scratch, int32_t, rows->rows);
    CG_TRY(cg_arena_status(scratch));
    const cg_kmeans_task task = {*rows, k, .starts = 1, .max_rounds = KMEANS_ROUNDS, .seed = seed};
    CG_TRY(cg_kmeans(&p->device, &task, scratch,
                     &(cg_clustering){.cluster = cluster, .centers = set->values}));
    cg_fill(set->shares, k, 1 / (float)(rows->rows + k));
    for (int64_t i = 0; i < rows->rows; i++)
        set->shares[cluster[i]] += 1 / (float)(rows->rows + k);
    cg_row_products(&p->device, k, k, rows->columns, set->values, set->values, set->gram);
    float square = 1e-20F;
    for (int64_t i = 0; i < k * k; i++)
        square += set->shares[i / k] * set->shares[i % k] * set->gram[i] * set->gram[i];
    p->device.kernels->scale(set->gram, set->gram, 1 / sqrtf(square), k * k);
    return CORREGEN_OK;
}

/* They are nearly centred already. */
static void scale_to_unit_deviation(const problem *p, float *gains)
{
    const int64_t cells = p->count * p->count;
    const float square = p->device.kernels->dot(gains, gains, cells) / (float)cells;
    p->device.kernels->scale(gains, gains, 1 / sqrtf(square + 1e-20F), cells);
}

static void transport(problem *p, double reg)
{
    const cg_cost cost = {corregen_matrix_of(p->gains, p->count, p->count), .sign = -1};
    p->solver.reg = reg;
    cg_copy(p->solver.rows.mass, p->sides[0].shares, p->count);
    cg_copy(p->solver.columns.mass, p->sides[1].shares, p->count);
    cg_sinkhorn_solve(&p->solver, &cost, 0, p->plan);
    cg_sinkhorn_form_plan(&p->solver, 1, NULL);
}

/* Returns the plan's worth. */
static float find_gains(problem *p)
{
    const cg_kernels *kernels = p->device.kernels;
    const int64_t k = p->count;
    float half[K * K];
    cg_stable_product(&p->device, CG_AB, k, k, k, p->sides[0].gram, p->plan, half);
    cg_stable_product(&p->device, CG_AB, k, k, k, half, p->sides[1].gram, p->gains);
    const float worth = kernels->dot(p->gains, p->plan, k * k);
    scale_to_unit_deviation(p, p->gains);
    kernels->combine(p->gains, 1, p->gains, 1, p->hinted, k * k);
    scale_to_unit_deviation(p, p->gains);
    return worth * (1 + kernels->dot(p->hinted, p->plan, k * k));
}

/* Leaves the best plan in `best`, and returns its worth. */
static float find_plan(problem *p, cg_random *random, float *best)
{
    float most = -INFINITY;
    for (int attempt = 0; attempt < PLANS; attempt++) {
        for (int64_t i = 0; i < p->count * p->count; i++)
            p->gains[i] = (float)cg_random_normal(random);
        transport(p, RANDOM_REG);
        for (int step = 0; step < STEPS; step++) {
            find_gains(p);
            transport(p, FIRST_REG * pow(LAST_REG / FIRST_REG, step / (STEPS - 1.0)));
        }
        const float worth = find_gains(p);
        if (attempt == 0 || worth > most) {
            most = worth;
            cg_copy(best, p->plan, p->count * p->count);
        }
    }
    return most;
}

static corregen_status match(problem *p, const cg_points sides[2], const float *hint,
                             cg_random random, cg_arena *scratch, float *cross)
{
    const int64_t k = p->count;
    const int64_t widths[2] = {sides[0].columns, sides[1].columns};
    float crosses[CLUSTERINGS][D * D];
    uint64_t order[CLUSTERINGS];
    cg_sinkhorn_allocate(&p->solver, &p->device,
                         &(cg_settings){.sinkhorn_reg = 1, .sinkhorn_rounds = SINKHORN_ROUNDS}, k,
                         k, scratch);
    for (int c = 0; c < CLUSTERINGS; c++) {
        float plan[K * K];
        float half[K * D];
        for (int side = 0; side < 2; side++)
            CG_TRY(
                find_centers(p, &sides[side], cg_random_bits(&random), scratch, &p->sides[side]));
        if (hint) {
            cg_stable_product(&p->device, CG_AB, k, widths[1], widths[0], p->sides[0].values, hint,
                              half);
            cg_row_products(&p->device, k, k, widths[1], half, p->sides[1].values, p->hinted);
            scale_to_unit_deviation(p, p->hinted);
        }
        order[c] = cg_float_key(-find_plan(p, &random, plan), c);
        cg_stable_product(&p->device, CG_AB, k, widths[1], k, plan, p->sides[1].values, half);
        cg_stable_product(&p->device, CG_ATB, widths[0], widths[1], k, p->sides[0].values, half,
                          crosses[c]);
    }
    cg_sort_keys(order, CLUSTERINGS);
    for (int c = 0; c < KEPT_CLUSTERINGS; c++)
        p->device.kernels->combine(cross, 1, cross, 1.0F / KEPT_CLUSTERINGS,
                                   crosses[cg_key_item(order[c])], widths[0] * widths[1]);
    return CORREGEN_OK;
}

corregen_status cg_match_centers(const cg_device *device, const cg_points sides[2],
                                 const float *hint, cg_random random, const cg_arena *memory,
                                 float *cross)
{
    problem p = {cg_device_serial(device),
                 .count = cg_min(K, cg_min(sides[0].rows, sides[1].rows) / 2)};
    p.device = cg_device_in_place(&p.device);
    cg_arena scratch = cg_arena_like(memory);
    return cg_arena_release(&scratch, match(&p, sides, hint, random, &scratch, cross));
}
