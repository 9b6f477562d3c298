/* Fortran's matrices are column-major, so OpenBLAS sees the transpose of each of ours. */
#include "kernels/blas.h"

#include "core/error.h"
#include "core/parallel.h"
#include "kernels/blas_gate.h"

#include <math.h>
#include <string.h>

/* A column this much shorter than the first is rounding noise. */
#define DEPENDENT 1e-11

/* Fortran takes its arguments by address. */
#define INTEGER(value) (&(const blasint){(blasint)(value)})

enum {
    MULTIPLIES_PER_ACCESS = 32
};

typedef struct product {
    const cg_device *device;
    cg_layout layout;
    int64_t rows;
    int64_t columns;
    int64_t inner;
    const float *a;
    const float *b;
    float *out;
    float kept; /* the share of `out` that stays */
} product;

static void multiply_block(const product *p, int64_t row, int64_t rows, int64_t column,
                           int64_t columns)
{
    const bool a_transposed = p->layout == CG_ATB;
    const bool b_transposed = p->layout == CG_ABT;
    const cg_blas_call call = cg_blas_enter(p->device);
    call.blas->sgemm(
        b_transposed ? "T" : "N", a_transposed ? "T" : "N", INTEGER(columns), INTEGER(rows),
        INTEGER(p->inner), &(float){1}, p->b + (b_transposed ? column * p->inner : column),
        INTEGER(b_transposed ? p->inner : p->columns), p->a + (a_transposed ? row : row * p->inner),
        INTEGER(a_transposed ? p->rows : p->inner), &p->kept, p->out + row * p->columns + column,
        INTEGER(p->columns), 1, 1);
    cg_blas_leave(&call);
}

static void multiply_rows(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const product *p = context;
    multiply_block(p, begin, end - begin, 0, p->columns);
}

static void multiply_columns(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const product *p = context;
    multiply_block(p, 0, p->rows, begin, end - begin);
}

static void multiply(product p)
{
    const int threads = p.device->host_threads_blas ? 1 : p.device->threads;
    if (p.rows == 0 || p.columns == 0)
        return;
    /* Each thread packs the whole of the operand that is not cut, so cut the longer side. */
    if (p.rows >= p.columns)
        cg_parallel_ranges(threads, p.rows, p.columns * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_rows, &p);
    else
        cg_parallel_ranges(threads, p.columns, p.rows * p.inner / MULTIPLIES_PER_ACCESS,
                           multiply_columns, &p);
}

void cg_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                int64_t inner, const float *a, const float *b, float *out)
{
    multiply((product){device, layout, rows, columns, inner, a, b, out, 0});
}

void cg_add_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                    int64_t inner, const float *a, const float *b, float *out)
{
    multiply((product){device, layout, rows, columns, inner, a, b, out, 1});
}

void cg_product_f64(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                    int64_t inner, const double *a, const double *b, double *out)
{
    const bool a_transposed = layout == CG_ATB;
    const bool b_transposed = layout == CG_ABT;
    const cg_blas_call call = cg_blas_enter(device);
    call.blas->dgemm(
        b_transposed ? "T" : "N", a_transposed ? "T" : "N", INTEGER(columns), INTEGER(rows),
        INTEGER(inner), &(double){1}, b, INTEGER(b_transposed ? inner : columns), a,
        INTEGER(a_transposed ? rows : inner), &(double){0}, out, INTEGER(columns), 1, 1);
    cg_blas_leave(&call);
}

/* The LQ factorisation of the transpose is our QR. Q is applied to a diagonal matrix
 * that makes R's diagonal positive and drops the dependent columns. */
void cg_orthonormalize(const cg_device *device, double *matrix, int64_t rows, int64_t columns,
                       double *basis, double *work)
{
    const blasint length = (blasint)rows;
    const blasint count = (blasint)columns;
    blasint info = 0;
    const cg_blas_call call = cg_blas_enter(device);
    call.blas->dgelqt3(&count, &length, matrix, &count, work, &count, &info);
    memset(basis, 0, (size_t)(rows * columns) * sizeof *basis);
    for (int64_t diagonal = 0; diagonal < columns * columns; diagonal += columns + 1)
        if (fabs(matrix[diagonal]) > DEPENDENT * fabs(matrix[0]))
            basis[diagonal] = copysign(1, matrix[diagonal]);
    call.blas->dgemlqt("R", "N", &count, &length, &count, &count, matrix, &count, work, &count,
                       basis, &count, work + columns * columns, &info, 1, 1);
    cg_blas_leave(&call);
}

corregen_status cg_diagonalize(const cg_device *device, double *matrix, int64_t size,
                               double *eigenvalues, const cg_arena *memory)
{
    const blasint order = (blasint)size;
    const blasint work_size = 1 + 6 * order + 2 * order * order;
    const blasint integer_count = 3 + 5 * order;
    cg_arena arena = cg_arena_like(memory);
    double *work = CG_NEW(&arena, double, work_size);
    blasint *integers = CG_NEW(&arena, blasint, integer_count);
    if (!work || !integers)
        return cg_arena_release(&arena, CORREGEN_ERROR_MEMORY);
    blasint info = 0;
    const cg_blas_call call = cg_blas_enter(device);
    call.blas->dsyevd("V", "U", &order, matrix, &order, eigenvalues, work, &work_size, integers,
                      &integer_count, &info, 1, 1);
    cg_blas_leave(&call);
    cg_arena_free(&arena);
    if (info != 0)
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "an eigenvalue problem did not converge");
    return CORREGEN_OK;
}

corregen_status cg_eigenvectors(const cg_device *device, double *matrix, int64_t size,
                                double *eigenvalues, double *work)
{
    const blasint order = (blasint)size;
    const blasint work_size = 3 * order;
    blasint info = 0;
    const cg_blas_call call = cg_blas_enter(device);
    call.blas->dsyev("V", "U", &order, matrix, &order, eigenvalues, work, &work_size, &info, 1, 1);
    cg_blas_leave(&call);
    if (info != 0)
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "an eigenvalue problem did not converge");
    return CORREGEN_OK;
}

corregen_status cg_inverse_root(const cg_device *device, double *matrix, int64_t size)
{
    const blasint order = (blasint)size;
    blasint info = 0;
    const cg_blas_call call = cg_blas_enter(device);
    call.blas->dpotrf("U", &order, matrix, &order, &info, 1); /* its upper triangle is our lower */
    if (info == 0)
        call.blas->dtrtri("U", "N", &order, matrix, &order, &info, 1, 1);
    cg_blas_leave(&call);
    if (info != 0)
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "a covariance matrix is not positive definite");
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = i + 1; j < size; j++)
            matrix[i * size + j] = 0;
    return CORREGEN_OK;
}
