/* Sorting items by a number. A key holds the number in its upper half and the item in its lower,
 * so equal numbers stay in the items' order. */
#ifndef CG_CORE_SORT_H
#define CG_CORE_SORT_H

#include <stdint.h>
#include <string.h>

static inline uint64_t cg_key(uint32_t number, int64_t item)
{
    return (uint64_t)number << 32 | (uint32_t)item;
}

static inline uint64_t cg_float_key(float number, int64_t item)
{
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return cg_key(bits >> 31 ? ~bits : bits | 1U << 31, item);
}

static inline uint32_t cg_key_number(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

static inline int32_t cg_key_item(uint64_t key)
{
    return (int32_t)(uint32_t)key;
}

/* Rising, and in place. */
void cg_sort_keys(uint64_t *keys, int64_t count);

/* For qsort and bsearch. */
int cg_by_rising_value(const void *left, const void *right);

/* Sorts the values. The lower of the two around that share of them; 0 if there is none. */
double cg_quantile(double *values, int64_t count, double share);

static inline double cg_median(double *values, int64_t count)
{
    return cg_quantile(values, count, 0.5);
}

#endif
