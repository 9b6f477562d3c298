/* Linear algebra, by OpenBLAS. Matrices are row-major without padding. */
#ifndef CG_KERNELS_BLAS_H
#define CG_KERNELS_BLAS_H

#include "kernels/device.h"

typedef enum cg_layout {
    CG_AB,  /* a is rows x inner, b is inner x columns */
    CG_ABT, /* b is columns x inner */
    CG_ATB  /* a is inner x rows */
} cg_layout;

/* out = a b, rows x columns. */
void cg_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                int64_t inner, const float *a, const float *b, float *out);

/* out += a b */
void cg_add_product(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                    int64_t inner, const float *a, const float *b, float *out);

/* out = a b in double precision, on the calling thread. No size may be zero. */
void cg_product_f64(const cg_device *device, cg_layout layout, int64_t rows, int64_t columns,
                    int64_t inner, const double *a, const double *b, double *out);

/* Writes an orthonormal basis of the columns of `matrix`, which is destroyed; both are rows x
 * columns, with rows >= columns. A column that depends on those before it gives a column of zeros.
 * `work` holds 2 * columns * columns numbers. */
void cg_orthonormalize(const cg_device *device, double *matrix, int64_t rows, int64_t columns,
                       double *basis, double *work);

/* Replaces a symmetric matrix by its eigenvectors, one a row, in the order of the rising
 * `eigenvalues`. It borrows twice the matrix's memory. */
corregen_status cg_diagonalize(const cg_device *device, double *matrix, int64_t size,
                               double *eigenvalues, const cg_arena *memory);

/* The same, several times slower, in a `work` of 3 * size numbers. */
corregen_status cg_eigenvectors(const cg_device *device, double *matrix, int64_t size,
                                double *eigenvalues, double *work);

/* Replaces a positive definite A by a triangular W with W A W' = I. */
corregen_status cg_inverse_root(const cg_device *device, double *matrix, int64_t size);

#endif
