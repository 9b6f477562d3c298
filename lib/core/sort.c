#include "core/sort.h"

#include <stdlib.h>

enum {
    FEW_KEYS = 24
};

static void insert_each(uint64_t *keys, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        int64_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* Moves the keys without the highest bit in which any differ to the front, and counts them. */
static int64_t split(uint64_t *keys, int64_t count)
{
    uint64_t differing = 0;
    for (int64_t i = 1; i < count; i++)
        differing |= keys[i] ^ keys[0];
    const uint64_t bit = differing ? (uint64_t)1 << (63 - __builtin_clzll(differing)) : 0;
    int64_t low = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t key = keys[i];
        keys[i] = keys[low];
        keys[low] = key;
        low += !(key & bit);
    }
    return low;
}

/* Radix exchange. qsort takes several times as long, and glibc's allocates behind the host's
 * allocator. */
void cg_sort_keys(uint64_t *keys, int64_t count)
{
    int64_t ends[65] = {count}; /* of the runs that wait; each split uses up a bit */
    int64_t first = 0;
    for (int depth = 0; depth >= 0;) {
        const int64_t length = ends[depth] - first;
        const int64_t low = length > FEW_KEYS ? split(keys + first, length) : length;
        if (low < length) {
            ends[++depth] = first + low;
            continue;
        }
        insert_each(keys + first, length);
        first = ends[depth--];
    }
}

int cg_by_rising_value(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double cg_quantile(double *values, int64_t count, double share)
{
    qsort(values, (size_t)count, sizeof *values, cg_by_rising_value);
    return count > 0 ? values[(int64_t)(share * (double)(count - 1))] : 0;
}
