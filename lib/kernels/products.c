#include "kernels/products.h"

#include "core/numbers.h"
#include "core/parallel.h"

enum {
    MULTIPLIES_PER_ACCESS = 32,
    PASS_ROWS = 256 /* of a, which stay in the second-level cache while b goes by */
};

typedef struct job {
    const cg_kernels *kernels;
    cg_row_product whole;
} job;

static void multiply_block(const job *j, int64_t row, int64_t rows, int64_t column, int64_t columns)
{
    cg_row_product part = j->whole;
    part.b += column * part.inner;
    part.columns = columns;
    for (int64_t first = row; first < row + rows; first += PASS_ROWS) {
        part.rows = cg_min(PASS_ROWS, row + rows - first);
        part.a = j->whole.a + first * part.inner;
        part.out = j->whole.out + first * part.out_stride + column;
        j->kernels->row_products(&part);
    }
}

static void multiply_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const job *j = context;
    multiply_block(j, begin, end - begin, 0, j->whole.columns);
}

static void multiply_columns(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const job *j = context;
    multiply_block(j, 0, j->whole.rows, begin, end - begin);
}

static void multiply(const cg_device *device, cg_row_product p)
{
    job j = {device->kernels, p};
    if (p.rows >= p.columns)
        cg_parallel_ranges(device->threads, p.rows, p.columns * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_rows, &j);
    else
        cg_parallel_ranges(device->threads, p.columns, p.rows * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_columns, &j);
}

void cg_row_products(const cg_device *device, int64_t rows, int64_t columns, int64_t inner,
                     const float *a, const float *b, float *out)
{
    multiply(device, (cg_row_product){rows, columns, inner, a, b, out, columns, false});
}

void cg_add_row_products(const cg_device *device, int64_t rows, int64_t columns, int64_t inner,
                         const float *a, const float *b, float *out)
{
    multiply(device, (cg_row_product){rows, columns, inner, a, b, out, columns, true});
}
