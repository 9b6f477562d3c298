#include "kernels/products.h"

#include "core/numbers.h"
#include "core/parallel.h"

enum {
    MULTIPLIES_PER_ACCESS = 32,
    /* A block of a this large stays in the second-level cache while b goes by. */
    BLOCK_ROWS = 264,
    BLOCK_DEPTH = 256,
    MOST_CACHED_CELLS = 1 << 18 /* of all three matrices together */
};

typedef struct job {
    const cg_kernels *kernels;
    cg_block_product whole;
} job;

static int64_t offset(int64_t row, int64_t column, int64_t stride, bool transposed)
{
    return transposed ? column * stride + row : row * stride + column;
}

static void multiply_part(const job *j, int64_t begin, int64_t end, int64_t column, int64_t columns)
{
    const cg_block_product *p = &j->whole;
    cg_block_product block = *p;
    block.columns = columns;
    for (int64_t row = begin; row < end; row += BLOCK_ROWS) {
        block.rows = cg_min(BLOCK_ROWS, end - row);
        block.out = p->out + row * p->out_stride + column;
        for (int64_t k = 0; k == 0 || k < p->inner; k += BLOCK_DEPTH) {
            block.inner = cg_min(BLOCK_DEPTH, p->inner - k);
            block.a = p->a + offset(row, k, p->a_stride, p->a_transposed);
            block.b = p->b + offset(k, column, p->b_stride, p->b_transposed);
            block.adds = p->adds || k > 0;
            j->kernels->block_product(&block);
        }
    }
}

static void multiply_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const job *j = context;
    multiply_part(j, begin, end, 0, j->whole.columns);
}

static void multiply_columns(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const job *j = context;
    multiply_part(j, 0, j->whole.rows, begin, end - begin);
}

static void multiply(const cg_device *device, cg_layout layout, cg_block_product p)
{
    p.a_transposed = layout == CG_ATB;
    p.b_transposed = layout == CG_ABT;
    p.a_stride = p.a_transposed ? p.rows : p.inner;
    p.b_stride = p.b_transposed ? p.inner : p.columns;
    p.out_stride = p.columns;
    job j = {device->kernels, p};
    /* Each thread reads the whole of the operand that is not cut, so cut the longer side. */
    if (p.rows >= p.columns)
        cg_parallel_ranges(device->threads, p.rows, p.columns * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_rows, &j);
    else if (p.rows > 0)
        cg_parallel_ranges(device->threads, p.columns, p.rows * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_columns, &j);
}

void cg_stable_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                       int64_t inner, const float *a, const float *b, float *out)
{
    multiply(device, layout, (cg_block_product){rows, columns, inner, .a = a, .b = b, .out = out});
}

void cg_add_stable_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                           int64_t inner, const float *a, const float *b, float *out)
{
    multiply(device, layout,
             (cg_block_product){rows, columns, inner, .a = a, .b = b, .out = out, .adds = true});
}

void cg_quick_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                      int64_t inner, const float *a, const float *b, float *out)
{
    if (rows * columns + (rows + columns) * inner <= MOST_CACHED_CELLS)
        cg_stable_product(device, layout, rows, columns, inner, a, b, out);
    else
        cg_product(device, layout, rows, columns, inner, a, b, out);
}
