/* The M-step's loss. With S = similarity / temperature, N x M, and Z the sum of exp(S),
 *     L = -1/(N M) sum Q log(N exp(S) / Z),     dL/dS = (exp(S) / Z * sum Q - Q) / (N M).
 * The row softmax has each row's own Z and sum of Q, and no N in the logarithm. Either way an entry
 * costs one exp, which overwrites its similarity and is then overwritten by its gradient. */
#include "trainer/objective.h"

#include "core/parallel.h"
#include "kernels/products.h"

#include <math.h>

/* Up to this inverse temperature the powers of cosines minus 1 stay far inside float32, and a row's
 * maximum need not be found. */
#define MOST_SHIFTED_BY_ONE 10

typedef struct loss_job {
    const cg_objective *objective;
    cg_problem *problem;
    double factor; /* of the gradient at the similarities */
} loss_job;

static void measure_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const loss_job *job = context;
    const cg_kernels *kernels = job->objective->device.kernels;
    const int64_t m = job->problem->shown.columns;
    const float inverse_temperature = (float)(1 / job->objective->settings->temperature);
    for (int64_t i = begin; i < end; i++) {
        float *s = job->problem->similarity + i * m;
        const float top = inverse_temperature <= MOST_SHIFTED_BY_ONE ? 1 : kernels->maximum(s, m);
        const cg_softmax_sums sums =
            kernels->softmax_sums(s, job->problem->shown.q + i * m, top, inverse_temperature, m);
        job->objective->rows[i] = (cg_row_terms){
            .top = top, .powers = sums.powers, .mass = sums.mass, .weighted = sums.weighted};
    }
}

static void differentiate_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const loss_job *job = context;
    const int64_t m = job->problem->shown.columns;
    for (int64_t i = begin; i < end; i++) {
        float *s = job->problem->similarity + i * m;
        job->objective->device.kernels->combine(
            s, (float)(job->factor * job->objective->rows[i].gain), s, (float)-job->factor,
            job->problem->shown.q + i * m, m);
    }
}

/* Both set the rows' gains, and return the sum of -Q log(...). */
static double row_softmax(cg_row_terms *rows, int64_t count, double temperature)
{
    double total = 0;
    for (cg_row_terms *row = rows; row < rows + count; row++) {
        total +=
            row->mass * log(row->powers) + (row->mass * row->top - row->weighted) / temperature;
        row->gain = row->mass / row->powers;
    }
    return total;
}

static double matrix_softmax(cg_row_terms *rows, int64_t count, double temperature)
{
    cg_row_terms all = {.top = -INFINITY};
    for (int64_t i = 0; i < count; i++)
        all.top = rows[i].top > all.top ? rows[i].top : all.top;
    for (cg_row_terms *row = rows; row < rows + count; row++) {
        row->gain = row->top == all.top ? 1 : exp((row->top - all.top) / temperature);
        all.powers += row->gain * row->powers;
        all.mass += row->mass;
        all.weighted += row->weighted;
    }
    for (int64_t i = 0; i < count; i++)
        rows[i].gain *= all.mass / all.powers;
    return row_softmax(&all, 1, temperature) - all.mass * log((double)count);
}

double cg_loss(const cg_objective *objective, cg_problem *problem, double weight, float *gradient)
{
    const corregen_posterior *p = &problem->shown;
    const cg_device *device = &objective->device;
    const double temperature = objective->settings->temperature;
    const double share = weight / (double)(p->rows * p->columns);
    loss_job job = {objective, problem, share / temperature};
    cg_parallel_ranges(device->threads, p->rows, 4 * p->columns, measure_rows, &job);
    const double total = objective->settings->softmax == CG_SOFTMAX_ROW
                             ? row_softmax(objective->rows, p->rows, temperature)
                             : matrix_softmax(objective->rows, p->rows, temperature);
    if (gradient) {
        cg_parallel_ranges(device->threads, p->rows, p->columns, differentiate_rows, &job);
        cg_add_stable_product(device, CG_AB, p->rows, p->dimensions, p->columns,
                              problem->similarity, p->keys, gradient);
    }
    return share * total;
}
