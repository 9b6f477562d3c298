/* Runs a test on every version of the kernels at awkward sizes, on unaligned arrays between guard
 * cells. A guard is NaN, so that reading one spoils the result; writing one fails the test. */
#ifndef TESTS_KERNELS_FIXTURE_H
#define TESTS_KERNELS_FIXTURE_H

#include "kernels/kernels.h"
#include "support/runner.h"

extern const cg_kernels wide_kernels;

typedef struct trial {
    const cg_kernels *kernels;
    int64_t size;
    int64_t other_size; /* for a second dimension */
} trial;

/* A test gets its trial as begin_trial(_i). */
void add_trials(Suite *suite, const TTest *test);
trial begin_trial(int index);

/* Every cell starts as a guard does. */
#define GUARDED(type, count) ((type *)guarded(count, sizeof(type)))
void *guarded(int64_t count, size_t item_size);
/* These two are random; the doubles lie from 0 to 1. */
float *guarded_floats(int64_t count, double low, double high);
double *guarded_doubles(int64_t count);
float *guarded_copy(const float *values, int64_t count);

/* The error may be `tolerance` times the larger of 1 and the expected value. */
#define ASSERT_NEAR(actual, expected, tolerance) expect_near(__LINE__, actual, expected, tolerance)
void expect_near(int line, double actual, double expected, double tolerance);

#endif
