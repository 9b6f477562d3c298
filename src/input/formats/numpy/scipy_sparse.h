/* The matrix that scipy.sparse.save_npz writes: CSR, CSC, COO, BSR or DIA. */
#ifndef INPUT_FORMATS_NUMPY_SCIPY_SPARSE_H
#define INPUT_FORMATS_NUMPY_SCIPY_SPARSE_H

#include "input/formats/numpy/archive.h"

bool scipy_sparse_is_in(const GPtrArray *members);
bool scipy_sparse_read(const GPtrArray *members, bool transpose, table *view, GError **error);

#endif
