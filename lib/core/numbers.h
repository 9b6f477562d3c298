/* Small arithmetic that C lacks. */
#ifndef CG_CORE_NUMBERS_H
#define CG_CORE_NUMBERS_H

#include <stdint.h>
#include <string.h>

#define CG_PI            3.14159265358979323846
#define CG_LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t cg_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t cg_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t cg_divide_up(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

static inline void cg_copy(float *to, const float *from, int64_t count)
{
    memmove(to, from, (size_t)count * sizeof *to);
}

static inline void cg_zero(float *values, int64_t count)
{
    memset(values, 0, (size_t)count * sizeof *values);
}

static inline void cg_fill(float *values, int64_t count, float value)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
}

#endif
