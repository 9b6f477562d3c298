/* Assertions on statuses and arrays, which say what went wrong and where. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include "runner.h"

#include <corregen.h>

#define HERE(what) ((test_site){__FILE__, __LINE__, what})

#define ASSERT_OK(call) expect_status(HERE(#call), call, CORREGEN_OK, "")
/* The call fails with this status, and corregen_last_error() contains `words`. */
#define ASSERT_FAILS(call, status, words) expect_status(HERE(#call), call, status, words)

/* Of float arrays. The tolerance is absolute, and a NaN is close to nothing. */
#define ASSERT_CLOSE(actual, expected, count, tolerance)                                           \
    expect_close(HERE(#actual), actual, expected, count, tolerance)
#define ASSERT_FINITE(values, count) expect_close(HERE(#values), values, values, count, 0)
#define ASSERT_SAME_BITS(actual, expected, count)                                                  \
    expect_same_bits(HERE(#actual), actual, expected, count, sizeof *(actual))

typedef struct test_site {
    const char *file;
    int line;
    const char *what;
} test_site;

void expect_status(test_site site, corregen_status actual, corregen_status expected,
                   const char *words);
void expect_close(test_site site, const float *actual, const float *expected, int64_t count,
                  double tolerance);
void expect_same_bits(test_site site, const void *actual, const void *expected, int64_t count,
                      size_t item_size);

double sum_of(const float *values, int64_t count);
double largest_difference(const float *first, const float *second, int64_t count);

#endif
