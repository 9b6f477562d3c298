#include "encoder/mlp.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/products.h"

#include <inttypes.h>
#include <math.h>

#define ADDED_VARIANCE 1e-5F
#define TRACKING_RATE  0.1F

static bool is_hidden(const cg_mlp *mlp, int b)
{
    return b < mlp->blocks - 1;
}

corregen_status cg_mlp_lay_out(cg_mlp *mlp, const cg_settings *settings, int64_t inputs)
{
    *mlp = (cg_mlp){.blocks = (int)settings->hidden.count + 1, .dropout = (float)settings->dropout};
    for (int b = 0; b < mlp->blocks; b++) {
        const int64_t outputs =
            is_hidden(mlp, b) ? (int64_t)settings->hidden.items[b] : settings->embedding;
        const int64_t scale = mlp->parameter_count + inputs * outputs;
        mlp->block[b] = (cg_block_layout){.inputs = inputs,
                                          .outputs = outputs,
                                          .weight = mlp->parameter_count,
                                          .scale = scale,
                                          .shift = scale + outputs,
                                          .mean = mlp->statistic_count,
                                          .variance = mlp->statistic_count + outputs};
        mlp->parameter_count = scale + (is_hidden(mlp, b) ? 2 * outputs : 0);
        mlp->statistic_count += 2 * outputs;
        inputs = outputs;
    }
    if (mlp->parameter_count > CORREGEN_MAX_PARAMETERS)
        return CG_FAIL(CORREGEN_ERROR_LIMIT,
                       "an encoder would have %" PRId64
                       " parameters, over the limit of %d; set components or a smaller hidden",
                       mlp->parameter_count, CORREGEN_MAX_PARAMETERS);
    return CORREGEN_OK;
}

void cg_mlp_initialize(const cg_mlp *mlp, cg_random random, float *parameters, float *statistics)
{
    for (int b = 0; b < mlp->blocks; b++) {
        const cg_block_layout *block = &mlp->block[b];
        cg_random_fill(&random, parameters + block->weight, block->inputs * block->outputs,
                       1 / sqrt((double)block->inputs));
        if (is_hidden(mlp, b))
            cg_fill(parameters + block->scale, block->outputs, 1);
        cg_fill(statistics + block->variance, block->outputs, 1);
    }
}

void cg_mlp_pass_allocate(cg_mlp_pass *pass, const cg_mlp *mlp, int64_t max_rows,
                          const cg_mlp_pass *lender, cg_arena *arena)
{
    int64_t widest = 0;
    for (int b = 0; b < mlp->blocks; b++) {
        const int64_t outputs = mlp->block[b].outputs;
        pass->linear[b] =
            lender ? lender->linear[b] : CG_NEW_TABLE(arena, float, max_rows, outputs);
        widest = cg_max(widest, outputs);
    }
    pass->scratch = lender ? lender->scratch : CG_NEW_TABLE(arena, float, max_rows, widest);
    pass->statistics = CG_NEW(arena, float, mlp->statistic_count);
    pass->inverse_deviations = CG_NEW(arena, float, mlp->statistic_count);
    pass->unused_gradients = CG_NEW_TABLE(arena, float, 2, widest);
}

void cg_mlp_pass_vacate(const cg_mlp_pass *pass, const cg_mlp *mlp, int64_t max_rows,
                        const cg_arena *arena)
{
    for (int b = 0; b < mlp->blocks; b++) {
        const size_t bytes = (size_t)(max_rows * mlp->block[b].outputs) * sizeof(float);
        cg_arena_vacate(arena, pass->linear[b], bytes);
        cg_arena_vacate(arena, pass->scratch, bytes);
    }
}

/* The work on one block that is not a matrix product. It is cut between threads by columns. */
typedef struct norm_job {
    const cg_kernels *kernels;
    cg_norm norm;
    float *linear;
    float *activations; /* or, going backward, their gradient */
    float *batch_mean;  /* NULL in inference mode */
    float *batch_variance;
    const float *variance;
    float *inverse_deviation;
    float *scale_gradient;
    float *shift_gradient;
} norm_job;

static norm_job block_job(const cg_device *device, const cg_mlp *mlp, int b,
                          const float *parameters, const float *running, const cg_mlp_pass *pass)
{
    const cg_block_layout *block = &mlp->block[b];
    const float *statistics = running ? running : pass->statistics;
    const bool drops = !running && is_hidden(mlp, b + 1);
    return (norm_job){.kernels = device->kernels,
                      .norm = {.rows = pass->rows,
                               .columns = block->outputs,
                               .mean = statistics + block->mean,
                               .inverse_deviation = pass->inverse_deviations + block->mean,
                               .scale = is_hidden(mlp, b) ? parameters + block->scale : NULL,
                               .shift = is_hidden(mlp, b) ? parameters + block->shift : NULL,
                               .dropout = drops ? mlp->dropout : 0,
                               .dropout_key = cg_random_branch(pass->dropout, b).state},
                      .linear = pass->linear[b],
                      .activations = pass->scratch,
                      .batch_mean = running ? NULL : pass->statistics + block->mean,
                      .batch_variance = pass->statistics + block->variance,
                      .variance = statistics + block->variance,
                      .inverse_deviation = pass->inverse_deviations + block->mean};
}

static void run_job(const cg_device *device, cg_range *range, norm_job *job)
{
    cg_parallel_ranges(device->threads, job->norm.columns, 3 * job->norm.rows, range, job);
}

static void activate(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const norm_job *job = context;
    job->kernels->norm_forward(&job->norm, begin, end, job->linear, job->activations);
}

static void measure_and_activate(void *context, int64_t begin, int64_t end, int part)
{
    const norm_job *job = context;
    if (job->batch_mean)
        job->kernels->column_moments(job->linear, job->norm.rows, job->norm.columns, begin, end,
                                     job->batch_mean, job->batch_variance);
    for (int64_t j = begin; j < end; j++)
        job->inverse_deviation[j] = 1 / sqrtf(job->variance[j] + ADDED_VARIANCE);
    activate(context, begin, end, part);
}

static void differentiate(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const norm_job *job = context;
    job->kernels->norm_backward(&job->norm, begin, end, job->linear, job->activations,
                                job->scale_gradient, job->shift_gradient);
}

void cg_mlp_forward(const cg_device *device, const cg_mlp *mlp, const float *parameters,
                    const float *running, cg_mlp_pass *pass, const float *input, int64_t rows,
                    float *output)
{
    pass->input = input;
    pass->rows = rows;
    for (int b = 0; b < mlp->blocks; b++) {
        const cg_block_layout *block = &mlp->block[b];
        (running ? cg_stable_product : cg_quick_product)(
            device, CG_ABT, rows, block->outputs, block->inputs, b == 0 ? input : pass->scratch,
            parameters + block->weight, pass->linear[b]);
        norm_job job = block_job(device, mlp, b, parameters, running, pass);
        if (!is_hidden(mlp, b))
            job.activations = output;
        run_job(device, measure_and_activate, &job);
    }
}

void cg_mlp_backward(const cg_device *device, const cg_mlp *mlp, const float *parameters,
                     cg_mlp_pass *pass, const float *output_gradient, float *gradient)
{
    const int64_t rows = pass->rows;
    cg_copy(pass->scratch, output_gradient, rows * mlp->block[mlp->blocks - 1].outputs);
    for (int b = mlp->blocks - 1; b >= 0; b--) {
        const cg_block_layout *block = &mlp->block[b];
        norm_job job = block_job(device, mlp, b, parameters, NULL, pass);
        job.scale_gradient = is_hidden(mlp, b) ? gradient + block->scale : pass->unused_gradients;
        job.shift_gradient = job.scale_gradient + block->outputs;
        run_job(device, differentiate, &job);

        if (b > 0) {
            norm_job below = block_job(device, mlp, b - 1, parameters, NULL, pass);
            run_job(device, activate, &below);
        }
        cg_quick_product(device, CG_ATB, block->outputs, block->inputs, rows, pass->linear[b],
                         b > 0 ? pass->scratch : pass->input, gradient + block->weight);
        if (b > 0)
            cg_quick_product(device, CG_AB, rows, block->inputs, block->outputs, pass->linear[b],
                             parameters + block->weight, pass->scratch);
    }
}

void cg_mlp_track_statistics(const cg_kernels *kernels, const cg_mlp *mlp, const cg_mlp_pass *pass,
                             float *running)
{
    const float unbias = (float)pass->rows / (float)(pass->rows - 1);
    for (int b = 0; b < mlp->blocks; b++) {
        const cg_block_layout *block = &mlp->block[b];
        float *mean = running + block->mean;
        float *variance = running + block->variance;
        kernels->combine(mean, 1 - TRACKING_RATE, mean, TRACKING_RATE,
                         pass->statistics + block->mean, block->outputs);
        kernels->combine(variance, 1 - TRACKING_RATE, variance, TRACKING_RATE * unbias,
                         pass->statistics + block->variance, block->outputs);
    }
}
