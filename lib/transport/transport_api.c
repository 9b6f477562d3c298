/* The transport solver as a handle of its own. */
#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/rows.h"
#include "transport/sinkhorn.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Wide enough for masses that were rounded to float32, far too narrow for a mistake. */
#define EQUAL_SUMS 1e-5

struct corregen_transport {
    cg_arena arena;
    cg_sinkhorn solver;
    double rho;
    double tolerance; /* in the units of the host's masses */
    int64_t max_rows;
    int64_t max_columns;
    double *line;  /* a row of costs, or one side's masses */
    float *kernel; /* untouched while the host brings a plan to work in */
};

static corregen_status set_up(corregen_transport *transport, const cg_settings *settings)
{
    cg_device device;
    CG_TRY(cg_device_init_without_blas(&device, settings));
    cg_arena *arena = &transport->arena;
    transport->rho = settings->rho;
    transport->tolerance = settings->sinkhorn_tolerance;
    transport->kernel = CG_NEW_TABLE(arena, float, transport->max_rows, transport->max_columns);
    transport->line = CG_NEW(arena, double, cg_max(transport->max_rows, transport->max_columns));
    cg_sinkhorn_allocate(&transport->solver, &device, settings, transport->max_rows,
                         transport->max_columns, arena);
    return cg_arena_status(arena);
}

corregen_status corregen_transport_create(const corregen_settings *settings, int64_t max_rows,
                                          int64_t max_columns, const corregen_allocator *allocator,
                                          corregen_transport **transport)
{
    CG_CLEAR_OUTPUT(transport);
    CG_TRY(cg_check_count(max_rows, 1, CORREGEN_MAX_COLUMNS, "max_rows"));
    CG_TRY(cg_check_count(max_columns, 1, CORREGEN_MAX_COLUMNS, "max_columns"));
    corregen_status status = CORREGEN_OK;
    corregen_transport *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->max_rows = max_rows;
    made->max_columns = max_columns;
    const cg_settings values = cg_settings_values(settings);
    status = set_up(made, &values);
    *transport = cg_handle_keep(made, status);
    return status;
}

void corregen_transport_free(corregen_transport *transport)
{
    if (transport)
        cg_arena_free(&transport->arena);
}

/* Stores the masses scaled to sum 1, and their sum as given in `total`. */
static corregen_status read_masses(const corregen_matrix *hosts, const char *name, int64_t count,
                                   double *line, float *mass, double *total)
{
    *total = 1;
    if (!hosts) {
        cg_fill(mass, count, 1 / (float)count);
        return CORREGEN_OK;
    }
    corregen_matrix matrix;
    CG_TRY(cg_matrix_import(&matrix, hosts, name));
    if (matrix.rows * matrix.columns != count || (matrix.rows != 1 && matrix.columns != 1))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "%s is %" PRId64 " x %" PRId64 ", not a row or column of %" PRId64, name,
                       matrix.rows, matrix.columns, count);
    CG_TRY(cg_matrix_check_finite(&matrix, name));
    for (int64_t row = 0; row < matrix.rows; row++)
        cg_matrix_read_row(&matrix, row, line + row);
    *total = 0;
    for (int64_t i = 0; i < count; i++) {
        if (line[i] < 0)
            return CG_FAIL(CORREGEN_ERROR_DATA, "entry %" PRId64 " of %s is negative", i, name);
        *total += line[i];
    }
    if (*total == 0)
        return CG_FAIL(CORREGEN_ERROR_DATA, "%s is all zero", name);
    for (int64_t i = 0; i < count; i++)
        mass[i] = line[i] / *total < FLT_MIN ? 0 : (float)(line[i] / *total);
    return CORREGEN_OK;
}

typedef struct finite_job {
    const cg_kernels *kernels;
    const corregen_matrix *cost;
    bool doubted[CG_MAX_THREADS];
} finite_job;

static void screen_rows(void *context, int64_t begin, int64_t end, int part)
{
    finite_job *job = context;
    const int64_t columns = job->cost->columns;
    job->doubted[part] = !cg_all_finite(job->kernels, cg_matrix_float_row(job->cost, begin),
                                        (end - begin) * columns);
}

/* The check that names the cell takes as long as many rounds, so a plain cost is screened first. */
static corregen_status check_cost(const cg_device *device, const corregen_matrix *cost)
{
    finite_job job = {device->kernels, cost, {false}};
    bool doubted = !cg_matrix_is_plain(cost) || cost->present;
    const int parts =
        doubted ? 0
                : cg_parallel_ranges(device->threads, cost->rows, cost->columns, screen_rows, &job);
    for (int part = 0; part < parts; part++)
        doubted |= job.doubted[part];
    return doubted ? cg_matrix_check_finite(cost, "the cost") : CORREGEN_OK;
}

static double least_cost(const corregen_matrix *cost, double *line)
{
    double least = INFINITY;
    for (int64_t i = 0; i < cost->rows; i++) {
        cg_matrix_read_row(cost, i, line);
        for (int64_t j = 0; j < cost->columns; j++)
            least = line[j] < least ? line[j] : least;
    }
    return least;
}

corregen_status corregen_transport_solve(corregen_transport *transport, const corregen_matrix *cost,
                                         const corregen_matrix *row_mass,
                                         const corregen_matrix *column_mass, float *plan,
                                         float *virtual_share, corregen_transport_report *report)
{
    CG_REQUIRE(transport);
    cg_sinkhorn *solver = &transport->solver;
    cg_cost costs = {.sign = 1};
    CG_TRY(cg_matrix_import(&costs.values, cost, "the cost"));
    const int64_t rows = costs.values.rows;
    const int64_t columns = costs.values.columns;
    if (rows < 1 || rows > transport->max_rows || columns > transport->max_columns)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "the cost is %" PRId64 " x %" PRId64 "; this solver takes 1 x 1 to %" PRId64
                       " x %" PRId64,
                       rows, columns, transport->max_rows, transport->max_columns);
    CG_TRY(check_cost(&solver->device, &costs.values));
    double row_total = 0;
    double column_total = 0;
    CG_TRY(read_masses(row_mass, "row_mass", rows, transport->line, solver->rows.mass, &row_total));
    CG_TRY(read_masses(column_mass, "column_mass", columns, transport->line, solver->columns.mass,
                       &column_total));
    if (fabs(row_total - column_total) > EQUAL_SUMS * row_total)
        return CG_FAIL(CORREGEN_ERROR_DATA, "row_mass sums to %g but column_mass to %g", row_total,
                       column_total);

    /* The real samples exchange a fixed mass, so a shift leaves the converged plan as it is. It
     * saves the rounds that would only creep up from the virtual samples' cost of 0. */
    if (transport->tolerance > 0)
        costs.shift = least_cost(&costs.values, transport->line);
    solver->tolerance = transport->tolerance / row_total;
    const bool plan_is_free = plan && (const void *)plan != costs.values.values;
    const cg_sinkhorn_report outcome =
        cg_sinkhorn_solve(solver, &costs, transport->rho, plan_is_free ? plan : transport->kernel);

    corregen_transport_report result = {.rounds = (int32_t)outcome.rounds,
                                        .converged = outcome.converged};
    if (report) {
        result.marginal_error = row_total * cg_sinkhorn_marginal_error(solver);
        result.mass = row_total * cg_sinkhorn_real_mass(solver);
    }
    for (int64_t i = 0; virtual_share && i < rows; i++)
        virtual_share[i] = (float)cg_sinkhorn_virtual_share(solver, i);
    if (plan)
        cg_sinkhorn_form_plan(solver, row_total, NULL);
    if (plan && !plan_is_free)
        cg_copy(plan, transport->kernel, rows * columns);
    return report ? CG_EXPORT(report, &result) : CORREGEN_OK;
}
