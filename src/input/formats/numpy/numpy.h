/* NumPy's .npy, and .npz: a zip archive of such arrays, which SciPy uses for a sparse matrix too.
 */
#ifndef INPUT_FORMATS_NUMPY_NUMPY_H
#define INPUT_FORMATS_NUMPY_NUMPY_H

#include "input/reader/reader.h"

extern const file_format npy_format;
extern const file_format npz_format;

#endif
