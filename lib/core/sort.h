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

#endif
