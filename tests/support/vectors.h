/* Reads tests/vectors: `#` comment lines, then for each array "name rows columns" and its numbers.
 */
#ifndef TESTS_SUPPORT_VECTORS_H
#define TESTS_SUPPORT_VECTORS_H

#include "expect.h"

typedef struct vector {
    const struct vector *next; /* in the file */
    char name[80];
    int64_t count;
    const double *exact;
    const float *values;
    corregen_matrix matrix; /* of `values` */
} vector;

/* The first array of tests/vectors/NAME.txt. */
const vector *vectors_load(const char *name);
const vector *vector_named(const vector *file, const char *name);
/* The array called `prefix` followed by `number`. */
const vector *vector_numbered(const vector *file, const char *prefix, int number);
double vector_scalar(const vector *file, const char *name);
int32_t *vector_integers(const vector *array);

#define ASSERT_MATCHES(actual, expected, tolerance)                                                \
    expect_matches(HERE(""), actual, expected, tolerance)
void expect_matches(test_site site, const float *actual, const vector *expected, double tolerance);

#endif
