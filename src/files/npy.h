/* Writing NumPy's .npy format. */
#ifndef FILES_NPY_H
#define FILES_NPY_H

#include "input/table/elements.h"

#include <stdint.h>
#include <stdio.h>

/* The elements follow row by row. `columns` is 0 for a vector. */
void write_npy_header(FILE *stream, element_type type, int64_t rows, int64_t columns);

#endif
