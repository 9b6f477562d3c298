#include "fixture.h"

#include "kernels/device.h"
#include "support/owned.h"

#include <math.h>
#include <stdlib.h>

enum {
    GUARD_CELLS = 17, /* more than a vector, and no multiple of one */
    GUARD_BYTE = 0xff,
    MOST_ARRAYS = 32
};

static const int64_t sizes[][2] = {{1, 7}, {7, 1}, {7, 513}, {64, 64}, {131, 67}, {513, 7}};

static trial current;
static int array_count;
static struct {
    const unsigned char *before;
    const unsigned char *after;
    size_t bytes;
} guards[MOST_ARRAYS];

/* NULL past the last version that this CPU runs. */
static const cg_kernels *version(int index)
{
    const cg_kernels *runnable[5] = {&cg_portable_kernels, &wide_kernels};
#if defined(__x86_64__)
    if (cg_best_kernels() != &cg_portable_kernels)
        runnable[2] = &cg_avx2_kernels;
    if (cg_best_kernels() == &cg_avx512_kernels)
        runnable[3] = &cg_avx512_kernels;
#endif
    return runnable[index];
}

static void check_guards(void)
{
    for (int a = 0; a < array_count; a++)
        for (size_t i = 0; i < guards[a].bytes; i++)
            if (guards[a].before[i] != GUARD_BYTE || guards[a].after[i] != GUARD_BYTE)
                ck_abort_msg("%s wrote outside array %d", current.kernels->name, a);
}

void add_trials(Suite *suite, const TTest *test)
{
    int versions = 0;
    while (version(versions))
        versions++;
    TCase *test_case = add_case(suite, test->name);
    tcase_add_checked_fixture(test_case, NULL, check_guards);
    tcase_add_loop_test(test_case, test, 0, versions * COUNT_OF(sizes));
}

trial begin_trial(int index)
{
    const int64_t *size = sizes[index % COUNT_OF(sizes)];
    array_count = 0;
    current = (trial){version(index / COUNT_OF(sizes)), size[0], size[1]};
    return current;
}

void *guarded(int64_t count, size_t item_size)
{
    ck_assert_int_lt(array_count, MOST_ARRAYS);
    const size_t guard = GUARD_CELLS * item_size;
    const size_t bytes = (size_t)count * item_size;
    unsigned char *memory = memset(scratch(bytes + 2 * guard, 1), GUARD_BYTE, bytes + 2 * guard);
    guards[array_count].before = memory;
    guards[array_count].after = memory + guard + bytes;
    guards[array_count++].bytes = guard;
    return memory + guard;
}

float *guarded_floats(int64_t count, double low, double high)
{
    float *values = GUARDED(float, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(low + (high - low) * drand48());
    return values;
}

double *guarded_doubles(int64_t count)
{
    double *values = GUARDED(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = drand48();
    return values;
}

float *guarded_copy(const float *values, int64_t count)
{
    return memcpy(GUARDED(float, count), values, (size_t)count * sizeof *values);
}

void expect_near(int line, double actual, double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance * fmax(1, fabs(expected))))
        ck_abort_msg("line %d: %s gives %.9g instead of %.9g at sizes %d and %d", line,
                     current.kernels->name, actual, expected, (int)current.size,
                     (int)current.other_size);
}
