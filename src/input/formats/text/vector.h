/* A whole vector in one cell: [1.5, 2] as Python and JSON write it, [1.5 2.] as NumPy does, the
 * same within array(...) or tensor(...), PostgreSQL's {1.5,2} and R's c(1.5, 2). */
#ifndef INPUT_FORMATS_TEXT_VECTOR_H
#define INPUT_FORMATS_TEXT_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

/* 0 unless the cell holds two numbers or more in such a form. */
int64_t vector_length(const char *cell);

/* Stores the `length` numbers, with NaN for a missing one. False if there are more or fewer. */
bool vector_parse(const char *cell, double *values, int64_t length);

/* Whether it has "..." in place of its middle, as NumPy prints long arrays. */
bool vector_is_shortened(const char *cell);

#endif
