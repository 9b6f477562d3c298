/* OpenBLAS's idle threads spin against ours, so the library cuts each product between its own
 * threads and holds OpenBLAS at one. That count is global to the process: the first call to enter
 * lowers it and the last to leave restores it, so a host's callback never sees it changed by the
 * call that it serves. */
#include "kernels/blas.h"

#include "core/error.h"
#include "core/parallel.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>

/* LAPACK's Fortran entries; the last arguments are the lengths of the strings. */
void dpotrf_(const char *triangle, const blasint *size, double *matrix, const blasint *stride,
             blasint *info, size_t triangle_length);
void dtrtri_(const char *triangle, const char *diagonal, const blasint *size, double *matrix,
             const blasint *stride, blasint *info, size_t triangle_length, size_t diagonal_length);
void dsyev_(const char *job, const char *triangle, const blasint *size, double *matrix,
            const blasint *stride, double *eigenvalues, double *work, const blasint *work_size,
            blasint *info, size_t job_length, size_t triangle_length);
void dsyevd_(const char *job, const char *triangle, const blasint *size, double *matrix,
             const blasint *stride, double *eigenvalues, double *work, const blasint *work_size,
             blasint *integers, const blasint *integer_count, blasint *info, size_t job_length,
             size_t triangle_length);
void dgelqt3_(const blasint *rows, const blasint *columns, double *matrix, const blasint *stride,
              double *block, const blasint *block_stride, blasint *info);
void dgemlqt_(const char *side, const char *transpose, const blasint *rows, const blasint *columns,
              const blasint *count, const blasint *block_size, const double *reflectors,
              const blasint *reflector_stride, const double *block, const blasint *block_stride,
              double *matrix, const blasint *stride, double *work, blasint *info,
              size_t side_length, size_t transpose_length);

/* A column this much shorter than the first is rounding noise. */
#define DEPENDENT 1e-11

enum {
    MULTIPLIES_PER_ACCESS = 32
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int calls_inside;
static int host_threads;

typedef struct blas_scope {
    int build;
    bool lowers;
    int openmp_threads;
} blas_scope;

static blas_scope enter_blas(const cg_device *device)
{
    blas_scope scope = {openblas_get_parallel(), !device->host_threads_blas, 0};
    if (scope.build == OPENBLAS_SEQUENTIAL) {
        pthread_mutex_lock(&lock); /* this build is not safe to call from two threads */
    } else if (scope.lowers && scope.build == OPENBLAS_OPENMP) {
        scope.openmp_threads = omp_get_max_threads(); /* this build follows the calling thread's */
        omp_set_num_threads(1);
    } else if (scope.lowers) {
        pthread_mutex_lock(&lock);
        if (calls_inside++ == 0) {
            host_threads = openblas_get_num_threads();
            openblas_set_num_threads(1);
        }
        pthread_mutex_unlock(&lock);
    }
    return scope;
}

static void leave_blas(blas_scope scope)
{
    if (scope.build == OPENBLAS_SEQUENTIAL) {
        pthread_mutex_unlock(&lock);
    } else if (scope.lowers && scope.build == OPENBLAS_OPENMP) {
        omp_set_num_threads(scope.openmp_threads);
    } else if (scope.lowers) {
        pthread_mutex_lock(&lock);
        if (--calls_inside == 0)
            openblas_set_num_threads(host_threads);
        pthread_mutex_unlock(&lock);
    }
}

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
    const blas_scope scope = enter_blas(p->device);
    cblas_sgemm(CblasRowMajor, a_transposed ? CblasTrans : CblasNoTrans,
                b_transposed ? CblasTrans : CblasNoTrans, (blasint)rows, (blasint)columns,
                (blasint)p->inner, 1, p->a + (a_transposed ? row : row * p->inner),
                (blasint)(a_transposed ? p->rows : p->inner),
                p->b + (b_transposed ? column * p->inner : column),
                (blasint)(b_transposed ? p->inner : p->columns), p->kept,
                p->out + row * p->columns + column, (blasint)p->columns);
    leave_blas(scope);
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
    const blas_scope scope = enter_blas(device);
    cblas_dgemm(CblasRowMajor, a_transposed ? CblasTrans : CblasNoTrans,
                b_transposed ? CblasTrans : CblasNoTrans, (blasint)rows, (blasint)columns,
                (blasint)inner, 1, a, (blasint)(a_transposed ? rows : inner), b,
                (blasint)(b_transposed ? inner : columns), 0, out, (blasint)columns);
    leave_blas(scope);
}

/* Fortran sees the transpose, so its LQ factorisation is our QR. Q is applied to a diagonal matrix
 * that makes R's diagonal positive and drops the dependent columns. */
void cg_orthonormalize(const cg_device *device, double *matrix, int64_t rows, int64_t columns,
                       double *basis, double *work)
{
    const blasint length = (blasint)rows;
    const blasint count = (blasint)columns;
    blasint info = 0;
    const blas_scope scope = enter_blas(device);
    dgelqt3_(&count, &length, matrix, &count, work, &count, &info);
    memset(basis, 0, (size_t)(rows * columns) * sizeof *basis);
    for (int64_t diagonal = 0; diagonal < columns * columns; diagonal += columns + 1)
        if (fabs(matrix[diagonal]) > DEPENDENT * fabs(matrix[0]))
            basis[diagonal] = copysign(1, matrix[diagonal]);
    dgemlqt_("R", "N", &count, &length, &count, &count, matrix, &count, work, &count, basis, &count,
             work + columns * columns, &info, 1, 1);
    leave_blas(scope);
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
    const blas_scope scope = enter_blas(device);
    dsyevd_("V", "U", &order, matrix, &order, eigenvalues, work, &work_size, integers,
            &integer_count, &info, 1, 1);
    leave_blas(scope);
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
    const blas_scope scope = enter_blas(device);
    dsyev_("V", "U", &order, matrix, &order, eigenvalues, work, &work_size, &info, 1, 1);
    leave_blas(scope);
    if (info != 0)
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "an eigenvalue problem did not converge");
    return CORREGEN_OK;
}

corregen_status cg_inverse_root(const cg_device *device, double *matrix, int64_t size)
{
    const blasint order = (blasint)size;
    blasint info = 0;
    const blas_scope scope = enter_blas(device);
    dpotrf_("U", &order, matrix, &order, &info, 1); /* Fortran's upper triangle is our lower */
    if (info == 0)
        dtrtri_("U", "N", &order, matrix, &order, &info, 1, 1);
    leave_blas(scope);
    if (info != 0)
        return CG_FAIL(CORREGEN_ERROR_NUMERIC, "a covariance matrix is not positive definite");
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = i + 1; j < size; j++)
            matrix[i * size + j] = 0;
    return CORREGEN_OK;
}

/* OpenBLAS rewrites one static buffer in each call. */
static char config[256];

static void remember_config(void)
{
    strncpy(config, openblas_get_config(), sizeof config - 1);
}

const char *cg_blas_config(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, remember_config);
    return config;
}

const char *cg_blas_core(void)
{
    return openblas_get_corename();
}
