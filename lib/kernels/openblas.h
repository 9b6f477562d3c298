/* OpenBLAS's own routines. A plain call would go to whichever library the host loaded first, such
 * as GSL's or the reference BLAS, which are many times slower. */
#ifndef CG_KERNELS_OPENBLAS_H
#define CG_KERNELS_OPENBLAS_H

#include <cblas.h>
#include <stdbool.h>
#include <stddef.h>

/* Fortran's interfaces; the trailing arguments are the lengths of the strings. */
typedef void cg_sgemm(const char *transpose_a, const char *transpose_b, const blasint *rows,
                      const blasint *columns, const blasint *inner, const float *alpha,
                      const float *a, const blasint *a_stride, const float *b,
                      const blasint *b_stride, const float *beta, float *out,
                      const blasint *out_stride, size_t, size_t);
typedef void cg_dgemm(const char *transpose_a, const char *transpose_b, const blasint *rows,
                      const blasint *columns, const blasint *inner, const double *alpha,
                      const double *a, const blasint *a_stride, const double *b,
                      const blasint *b_stride, const double *beta, double *out,
                      const blasint *out_stride, size_t, size_t);
typedef void cg_dpotrf(const char *triangle, const blasint *size, double *matrix,
                       const blasint *stride, blasint *info, size_t);
typedef void cg_dtrtri(const char *triangle, const char *diagonal, const blasint *size,
                       double *matrix, const blasint *stride, blasint *info, size_t, size_t);
typedef void cg_dsyev(const char *job, const char *triangle, const blasint *size, double *matrix,
                      const blasint *stride, double *eigenvalues, double *work,
                      const blasint *work_size, blasint *info, size_t, size_t);
typedef void cg_dsyevd(const char *job, const char *triangle, const blasint *size, double *matrix,
                       const blasint *stride, double *eigenvalues, double *work,
                       const blasint *work_size, blasint *integers, const blasint *integer_count,
                       blasint *info, size_t, size_t);
typedef void cg_dgelqt3(const blasint *rows, const blasint *columns, double *matrix,
                        const blasint *stride, double *block, const blasint *block_stride,
                        blasint *info);
typedef void cg_dgemlqt(const char *side, const char *transpose, const blasint *rows,
                        const blasint *columns, const blasint *count, const blasint *block_size,
                        const double *reflectors, const blasint *reflector_stride,
                        const double *block, const blasint *block_stride, double *matrix,
                        const blasint *stride, double *work, blasint *info, size_t, size_t);

#define CG_OPENBLAS_ROUTINES(X)                                                                    \
    X(sgemm) X(dgemm) X(dpotrf) X(dtrtri) X(dsyev) X(dsyevd) X(dgelqt3) X(dgemlqt)

typedef struct cg_openblas {
#define CG_MEMBER(name) cg_##name *(name);
    CG_OPENBLAS_ROUTINES(CG_MEMBER)
#undef CG_MEMBER
    int (*get_threads)(void);
    void (*set_threads)(int count);
    bool threads_are_openmp;
    int most_callers; /* at one time */
    const char *core;
    char config[256];
} cg_openblas;

const cg_openblas *cg_openblas_get(void);

#endif
