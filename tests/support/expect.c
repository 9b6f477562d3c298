#include "expect.h"

#include <math.h>

#define FAIL_AT(site, format, ...)                                                                 \
    ck_abort_msg("%s:%d: %s: " format, (site).file, (site).line, (site).what, __VA_ARGS__)

void expect_status(test_site site, corregen_status actual, corregen_status expected,
                   const char *words)
{
    const char *message = actual == CORREGEN_OK ? "" : corregen_last_error();
    if (actual != expected)
        FAIL_AT(site, "status %d instead of %d: %s", actual, expected, message);
    if (!strstr(message, words))
        FAIL_AT(site, "\"%s\" is missing from \"%s\"", words, message);
    if (actual != CORREGEN_OK && (!*message || strchr(message, '\n')))
        FAIL_AT(site, "\"%s\" is not one line", message);
}

void expect_close(test_site site, const float *actual, const float *expected, int64_t count,
                  double tolerance)
{
    for (int64_t i = 0; i < count; i++)
        if (!(fabs((double)actual[i] - expected[i]) <= tolerance))
            FAIL_AT(site, "item %lld is %.9g instead of %.9g", (long long)i, actual[i],
                    expected[i]);
}

void expect_same_bits(test_site site, const void *actual, const void *expected, int64_t count,
                      size_t item_size)
{
    const unsigned char *first = actual;
    const unsigned char *second = expected;
    for (size_t byte = 0; byte < (size_t)count * item_size; byte++)
        if (first[byte] != second[byte])
            FAIL_AT(site, "item %zu differs", byte / item_size);
}

double sum_of(const float *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

double largest_difference(const float *first, const float *second, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, fabs((double)first[i] - second[i]));
    return largest;
}
