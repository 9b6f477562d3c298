#include "kernels/rectified.h"

#include "core/numbers.h"
#include "core/parallel.h"
#include "kernels/blas.h"

enum {
    CHUNK = 512, /* rows whose sums stay in the second-level cache */
    MULTIPLIES_PER_ACCESS = 32
};

cg_rectified_scratch cg_rectified_allocate(int64_t max_rows, int64_t max_inputs, cg_arena *arena)
{
    /* Forward cuts the input's rows into runs, and the gradient its columns. */
    const int64_t runs = cg_max(max_rows * cg_divide_up(max_inputs, CG_RUN),
                                max_inputs * cg_divide_up(max_rows, CG_RUN));
    cg_rectified_scratch scratch;
    scratch.runs = CG_NEW_TABLE(arena, float, runs, CG_RUN);
    scratch.nonzeros = CG_NEW(arena, uint64_t, runs);
    scratch.sums = CG_NEW_TABLE(arena, float, cg_max(max_rows, max_inputs), CG_STRIP);
    return scratch;
}

typedef struct product_job {
    const cg_kernels *kernels;
    const cg_rectified *product;
    const cg_rectified_scratch *scratch;
} product_job;

static void multiply_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const product_job *job = context;
    const int64_t earlier_runs = begin * cg_divide_up(job->product->inner, CG_RUN);
    const cg_rectified_scratch own = {job->scratch->runs + earlier_runs * CG_RUN,
                                      job->scratch->nonzeros + earlier_runs,
                                      job->scratch->sums + begin * CG_STRIP};
    for (int64_t first = begin; first < end; first += CHUNK)
        job->kernels->rectified_product(job->product, first, cg_min(first + CHUNK, end), &own);
}

static void multiply(const cg_device *device, cg_rectified p, const cg_rectified_scratch *scratch)
{
    product_job job = {device->kernels, &p, scratch};
    if (device->kernels->rectified_product && !device->host_threads_blas)
        cg_parallel_ranges(device->threads, p.rows, p.columns * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_rows, &job);
    else if (p.transposed)
        cg_product(device, CG_ATB, p.columns, p.rows, p.inner, p.b, p.a, p.out);
    else
        cg_product(device, CG_ABT, p.rows, p.columns, p.inner, p.a, p.b, p.out);
}

void cg_rectified_forward(const cg_device *device, int64_t rows, int64_t outputs, int64_t inputs,
                          const float *input, const float *weight,
                          const cg_rectified_scratch *scratch, float *output)
{
    multiply(device, (cg_rectified){rows, outputs, inputs, false, input, weight, output}, scratch);
}

void cg_rectified_gradient(const cg_device *device, int64_t rows, int64_t outputs, int64_t inputs,
                           const float *input, const float *output_gradient,
                           const cg_rectified_scratch *scratch, float *weight_gradient)
{
    multiply(device,
             (cg_rectified){inputs, outputs, rows, true, input, output_gradient, weight_gradient},
             scratch);
}
