/* The header of a .npy file that goes on with row-major float32 values. */
#ifndef FILES_NPY_H
#define FILES_NPY_H

#include <stdint.h>
#include <stdio.h>

void write_npy_header(FILE *stream, int64_t rows, int64_t columns);

#endif
