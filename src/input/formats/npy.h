/* NumPy's .npy format, versions 1 to 3: a signature, a Python dictionary and the elements. */
#ifndef INPUT_FORMATS_NPY_H
#define INPUT_FORMATS_NPY_H

#include "input/reader/reader.h"

extern const file_format npy_format;

#endif
