/* Entropic optimal transport with one virtual sample on each side. */
#ifndef CG_TRANSPORT_SINKHORN_H
#define CG_TRANSPORT_SINKHORN_H

#include "kernels/device.h"

/* The cost of a cell is sign * (value - shift). */
typedef struct cg_cost {
    corregen_matrix values;
    double sign;
    double shift;
} cg_cost;

/* One side of the problem. Each array has an entry for each sample, and the virtual one last. */
typedef struct cg_sinkhorn_side {
    int64_t count;
    float *mass;           /* the caller fills the real samples', with sum 1 */
    float *scaling;        /* u or v */
    double *potential;     /* the logarithm of the scaling that the kernel has absorbed */
    float *virtual_kernel; /* with the other side's virtual sample */
    float *sums;
} cg_sinkhorn_side;

typedef struct cg_sinkhorn {
    cg_device device;
    double reg;
    double tolerance;
    int64_t max_rounds;
    cg_sinkhorn_side rows;
    cg_sinkhorn_side columns;
    float *next_u;
    float *part_sums;    /* threads x columns */
    double *log_rows;    /* threads x (columns + 1) */
    double *column_tops; /* columns + 1 */
    const cg_cost *cost;
    float *kernel;
    bool upwards; /* the direction of the latest pass over the kernel's rows */
} cg_sinkhorn;

typedef struct cg_sinkhorn_report {
    int64_t rounds;
    bool converged;
} cg_sinkhorn_report;

void cg_sinkhorn_allocate(cg_sinkhorn *solver, const cg_device *device, const cg_settings *settings,
                          int64_t max_rows, int64_t max_columns, cg_arena *arena);

/* Leaves K in `kernel`, which has the cost's shape: the plan is diag(u) K diag(v). */
cg_sinkhorn_report cg_sinkhorn_solve(cg_sinkhorn *solver, const cg_cost *cost, double rho,
                                     float *kernel);

/* These three need K, so they come before cg_sinkhorn_form_plan. */
double cg_sinkhorn_marginal_error(cg_sinkhorn *solver);
double cg_sinkhorn_real_mass(const cg_sinkhorn *solver);
double cg_sinkhorn_virtual_share(const cg_sinkhorn *solver, int64_t row);

/* Turns K into the plan times `factor`, and each row times its own factor too if there are any. */
void cg_sinkhorn_form_plan(cg_sinkhorn *solver, double factor, const double *row_factors);

#endif
