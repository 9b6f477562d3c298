/* A round is u = a / (K v), then v = b / (K' u), with K = exp(-cost / reg). The virtual samples
 * have mass rho and K = 1 with every real sample, and cannot meet each other.
 *
 * Rounds run on a float32 K, in one pass each. Entries under 1e-38 are lost there, which is
 * harmless while every sum that a round divides by is far larger than what they could add. A round
 * that cannot show that is done again on logarithms, and its scalings are absorbed into a new K
 * whose columns peak at 1. Either way it is the same round, so the iterates are those of the plain
 * method at any regularisation. */
#include "transport/sinkhorn.h"

#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"

#include <math.h>

#define LEAST_SAFE_SUM   1e-30F
#define LARGEST_SAFE_SUM 1e20F
#define STILL            1e-6 /* the 2-norm of a round's change in reg * log u that ends a run early */
#define LOWEST_EXPONENT  (-1e4) /* as good as -infinity, and within float32 */

static void allocate_side(cg_sinkhorn_side *side, int64_t count, cg_arena *arena)
{
    side->mass = CG_NEW(arena, float, count + 1);
    side->scaling = CG_NEW(arena, float, count + 1);
    side->potential = CG_NEW(arena, double, count + 1);
    side->virtual_kernel = CG_NEW(arena, float, count + 1);
    side->sums = CG_NEW(arena, float, count + 1);
}

/* Whole cache lines, so that no two threads write to one. */
static int64_t part_stride(int64_t columns)
{
    return cg_divide_up(columns + 1, 32) * 32;
}

void cg_sinkhorn_allocate(cg_sinkhorn *solver, const cg_device *device, const cg_settings *settings,
                          int64_t max_rows, int64_t max_columns, cg_arena *arena)
{
    *solver = (cg_sinkhorn){.device = *device,
                            .reg = settings->sinkhorn_reg,
                            .tolerance = settings->sinkhorn_tolerance,
                            .max_rounds = settings->sinkhorn_rounds};
    allocate_side(&solver->rows, max_rows, arena);
    allocate_side(&solver->columns, max_columns, arena);
    solver->next_u = CG_NEW(arena, float, max_rows + 1);
    solver->part_sums = CG_NEW_TABLE(arena, float, device->threads, part_stride(max_columns));
    solver->log_rows = CG_NEW_TABLE(arena, double, device->threads, part_stride(max_columns));
    solver->column_tops = CG_NEW(arena, double, max_columns + 1);
}

static int over_rows(cg_sinkhorn *solver, cg_range *range, void *context)
{
    return cg_parallel_ranges(solver->device.threads, solver->rows.count, solver->columns.count,
                              range, context);
}

/* Row i of log K before any absorbing, virtual column included; the last i is the virtual row. */
static void read_log_kernel(const cg_sinkhorn *solver, int64_t i, double *row)
{
    const int64_t m = solver->columns.count;
    if (i == solver->rows.count) {
        memset(row, 0, (size_t)m * sizeof *row);
        row[m] = -INFINITY;
        return;
    }
    const double factor = -solver->cost->sign / solver->reg;
    const double shift = solver->cost->shift;
    cg_matrix_read_row(&solver->cost->values, i, row);
    for (int64_t j = 0; j < m; j++)
        row[j] = (row[j] - shift) * factor;
    row[m] = 0;
}

static void exponentiate(const cg_kernels *kernels, const double *exponents, int64_t count,
                         float *out)
{
    for (int64_t j = 0; j < count; j++) {
        const double floored = exponents[j] > LOWEST_EXPONENT ? exponents[j] : LOWEST_EXPONENT;
        out[j] = (float)(floored < -LOWEST_EXPONENT ? floored : -LOWEST_EXPONENT);
    }
    kernels->exp(out, out, 0, 1, count);
}

static void build_kernel(void *context, int64_t begin, int64_t end, int part)
{
    const cg_sinkhorn *solver = context;
    const cg_cost *cost = solver->cost;
    const int64_t m = solver->columns.count;
    double *log_row = solver->log_rows + part * part_stride(m);
    for (int64_t i = begin; i < end; i++) {
        const float *values = cg_matrix_float_row(&cost->values, i);
        if (values) {
            solver->device.kernels->exp(solver->kernel + i * m, values, (float)cost->shift,
                                        (float)(-cost->sign / solver->reg), m);
        } else {
            read_log_kernel(solver, i, log_row);
            exponentiate(solver->device.kernels, log_row, m, solver->kernel + i * m);
        }
    }
}

static void start_side(cg_sinkhorn_side *side, int64_t count, double rho)
{
    side->count = count;
    side->mass[count] = (float)rho;
    cg_fill(side->scaling, count, 1);
    side->scaling[count] = rho > 0 ? 1 : 0;
    cg_fill(side->virtual_kernel, count, 1);
    memset(side->potential, 0, (size_t)(count + 1) * sizeof *side->potential);
}

static void sweep_rows(void *context, int64_t begin, int64_t end, int part)
{
    const cg_sinkhorn *solver = context;
    const int64_t m = solver->columns.count;
    const cg_sweep sweep = {.kernel = solver->kernel,
                            .columns = m,
                            .v = solver->columns.scaling,
                            .row_mass = solver->rows.mass,
                            .virtual_kernel = solver->rows.virtual_kernel,
                            .virtual_v = solver->columns.scaling[m],
                            .row_sums = solver->rows.sums,
                            .upwards = solver->upwards};
    solver->device.kernels->sinkhorn_sweep(&sweep, begin, end,
                                           solver->part_sums + part * part_stride(m));
}

/* Fills the row sums K v and, for the u that they give, the real rows' part of K' u. */
static void sweep(cg_sinkhorn *solver)
{
    const cg_kernels *kernels = solver->device.kernels;
    const int64_t m = solver->columns.count;
    float *sums = solver->columns.sums;
    solver->upwards = !solver->upwards; /* to start with the rows that are still in cache */
    const int parts = over_rows(solver, sweep_rows, solver);
    cg_copy(sums, solver->part_sums, m);
    for (int part = 1; part < parts; part++)
        kernels->combine(sums, 1, sums, 1, solver->part_sums + part * part_stride(m), m);
    solver->rows.sums[solver->rows.count] =
        kernels->dot(solver->columns.virtual_kernel, solver->columns.scaling, m);
}

static double swept_marginal_error(const cg_sinkhorn_side *rows)
{
    double error = 0;
    for (int64_t i = 0; i <= rows->count; i++)
        if (rows->mass[i] > 0)
            error += fabs((double)rows->scaling[i] * rows->sums[i] - rows->mass[i]);
    return error;
}

/* out = mass / sums, if the sums can be trusted next to the other side's largest scaling. */
static bool divide_safely(const cg_kernels *kernels, const cg_sinkhorn_side *side,
                          float largest_scaling, float *out)
{
    const int64_t count = side->count + 1;
    return kernels->sinkhorn_divide(out, side->mass, side->sums, count) >=
               LEAST_SAFE_SUM * fmaxf(1, largest_scaling) &&
           kernels->sum(side->sums, count) <= LARGEST_SAFE_SUM;
}

static bool stands_still(const cg_sinkhorn *solver)
{
    const double limit = (STILL / solver->reg) * (STILL / solver->reg);
    double squares = 0;
    for (int64_t i = 0; i <= solver->rows.count && squares < limit; i++) {
        if (solver->rows.mass[i] > 0) {
            const double change = log((double)solver->next_u[i] / solver->rows.scaling[i]);
            squares += change * change;
        }
    }
    return squares < limit;
}

/* Ends the round that a sweep began. If float32 was not enough, it keeps u and v and says so. */
static bool finish_round(cg_sinkhorn *solver, bool *still)
{
    const cg_kernels *kernels = solver->device.kernels;
    cg_sinkhorn_side *rows = &solver->rows;
    cg_sinkhorn_side *columns = &solver->columns;
    const int64_t n = rows->count;
    const int64_t m = columns->count;
    float *u = solver->next_u;
    float *v = solver->part_sums;

    if (!divide_safely(kernels, rows, kernels->maximum(columns->scaling, m + 1), u))
        return false;
    kernels->combine(columns->sums, 1, columns->sums, u[n], columns->virtual_kernel, m);
    columns->sums[m] = kernels->dot(rows->virtual_kernel, u, n);
    if (!divide_safely(kernels, columns, kernels->maximum(u, n + 1), v))
        return false;
    *still = solver->tolerance == 0 && stands_still(solver);
    cg_copy(rows->scaling, u, n + 1);
    cg_copy(columns->scaling, v, m + 1);
    return true;
}

/* Finds log u from log v, and the largest entry of each column of diag(u) K. */
static void log_row_step(cg_sinkhorn *solver)
{
    const int64_t width = solver->columns.count + 1;
    double *log_v = solver->columns.potential;
    double *row = solver->log_rows;
    double *tops = solver->column_tops;
    for (int64_t j = 0; j < width; j++) {
        log_v[j] += log((double)solver->columns.scaling[j]);
        tops[j] = -INFINITY;
    }
    for (int64_t i = 0; i <= solver->rows.count; i++) {
        solver->rows.potential[i] = -INFINITY;
        if (solver->rows.mass[i] == 0)
            continue;
        read_log_kernel(solver, i, row);
        double top = -INFINITY;
        for (int64_t j = 0; j < width; j++)
            top = row[j] + log_v[j] > top ? row[j] + log_v[j] : top;
        float *terms = solver->part_sums;
        for (int64_t j = 0; j < width; j++)
            terms[j] = (float)fmax(row[j] + log_v[j] - top, LOWEST_EXPONENT);
        const double sum = solver->device.kernels->exp(terms, terms, 0, 1, width);
        const double log_u = log(solver->rows.mass[i] / sum) - top;
        solver->rows.potential[i] = log_u;
        for (int64_t j = 0; j < width; j++)
            tops[j] = row[j] + log_u > tops[j] ? row[j] + log_u : tops[j];
    }
}

/* Rebuilds K with u and the columns' tops absorbed, and finds v from it. */
static void log_column_step(cg_sinkhorn *solver)
{
    const cg_kernels *kernels = solver->device.kernels;
    cg_sinkhorn_side *rows = &solver->rows;
    cg_sinkhorn_side *columns = &solver->columns;
    const int64_t m = columns->count;
    double *row = solver->log_rows;
    float *entries = solver->part_sums;
    for (int64_t j = 0; j <= m; j++)
        columns->potential[j] = -solver->column_tops[j];
    cg_zero(columns->sums, m + 1);
    for (int64_t i = 0; i <= rows->count; i++) {
        read_log_kernel(solver, i, row);
        /* In the order that the tops were found in, so that each column's peak is exactly 1. */
        for (int64_t j = 0; j <= m; j++)
            row[j] = (row[j] + rows->potential[i]) + columns->potential[j];
        exponentiate(kernels, row, m + 1, entries);
        kernels->combine(columns->sums, 1, columns->sums, 1, entries, m + 1);
        cg_copy(i < rows->count ? solver->kernel + i * m : columns->virtual_kernel, entries, m);
        rows->virtual_kernel[i] = entries[m];
        rows->scaling[i] = rows->mass[i] > 0 ? 1 : 0;
    }
    kernels->sinkhorn_divide(columns->scaling, columns->mass, columns->sums, m + 1);
}

cg_sinkhorn_report cg_sinkhorn_solve(cg_sinkhorn *solver, const cg_cost *cost, double rho,
                                     float *kernel)
{
    solver->cost = cost;
    solver->kernel = kernel;
    solver->upwards = false;
    start_side(&solver->rows, cost->values.rows, rho);
    start_side(&solver->columns, cost->values.columns, rho);
    over_rows(solver, build_kernel, solver);

    /* A round's marginal error falls out of the next round's sweep. */
    const bool to_tolerance = solver->tolerance > 0;
    cg_sinkhorn_report report = {0};
    while (!report.converged && (report.rounds < solver->max_rounds || to_tolerance)) {
        sweep(solver);
        if (to_tolerance && report.rounds > 0)
            report.converged = swept_marginal_error(&solver->rows) <= solver->tolerance;
        if (report.converged || report.rounds == solver->max_rounds)
            break;
        if (!finish_round(solver, &report.converged)) {
            log_row_step(solver);
            log_column_step(solver);
        }
        report.rounds++;
    }
    return report;
}

double cg_sinkhorn_marginal_error(cg_sinkhorn *solver)
{
    sweep(solver);
    return swept_marginal_error(&solver->rows);
}

/* A round ends with the columns exact: what the virtual row does not bring them, real rows do. */
double cg_sinkhorn_real_mass(const cg_sinkhorn *solver)
{
    const cg_sinkhorn_side *columns = &solver->columns;
    const double virtual_u = solver->rows.scaling[solver->rows.count];
    double mass = 0;
    for (int64_t j = 0; j < columns->count; j++)
        mass += columns->mass[j] - virtual_u * columns->virtual_kernel[j] * columns->scaling[j];
    return fmax(mass, 0);
}

double cg_sinkhorn_virtual_share(const cg_sinkhorn *solver, int64_t row)
{
    const cg_sinkhorn_side *rows = &solver->rows;
    const double virtual_v = solver->columns.scaling[solver->columns.count];
    if (rows->mass[row] == 0)
        return 0;
    return fmin(1, virtual_v * rows->virtual_kernel[row] * rows->scaling[row] / rows->mass[row]);
}

typedef struct scale_job {
    const cg_sinkhorn *solver;
    double factor;
    const double *row_factors;
} scale_job;

static void scale_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const scale_job *job = context;
    const cg_sinkhorn *solver = job->solver;
    const int64_t m = solver->columns.count;
    for (int64_t i = begin; i < end; i++) {
        const double factor = job->factor * (job->row_factors ? job->row_factors[i] : 1);
        solver->device.kernels->multiply(solver->kernel + i * m, solver->columns.scaling,
                                         (float)(factor * solver->rows.scaling[i]), m);
    }
}

void cg_sinkhorn_form_plan(cg_sinkhorn *solver, double factor, const double *row_factors)
{
    scale_job job = {solver, factor, row_factors};
    over_rows(solver, scale_rows, &job);
}
