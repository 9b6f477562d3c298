#include "core/random.h"

#include "core/numbers.h"

#include <math.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15U

cg_random cg_random_branch(cg_random parent, int64_t index)
{
    return (cg_random){cg_mix(cg_mix(parent.state + GOLDEN_RATIO) ^ (uint64_t)index)};
}

cg_random cg_random_stream(uint64_t seed, cg_purpose purpose, int64_t index)
{
    return cg_random_branch(cg_random_branch((cg_random){seed}, purpose), index);
}

uint64_t cg_random_bits(cg_random *random)
{
    random->state += GOLDEN_RATIO;
    return cg_mix(random->state);
}

double cg_random_uniform(cg_random *random)
{
    return (double)(cg_random_bits(random) >> 11) * 0x1p-53;
}

double cg_random_normal(cg_random *random)
{
    const double radius = sqrt(-2 * log(1 - cg_random_uniform(random)));
    return radius * cos(2 * CG_PI * cg_random_uniform(random));
}

int64_t cg_random_below(cg_random *random, int64_t bound)
{
    return bound > 0 ? (int64_t)(cg_random_bits(random) % (uint64_t)bound) : 0;
}

void cg_random_fill(cg_random *random, float *values, int64_t count, double bound)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)((2 * cg_random_uniform(random) - 1) * bound);
}

void cg_random_draw(cg_random *random, int64_t *items, int64_t count, int64_t drawn)
{
    for (int64_t i = 0; i < drawn; i++) {
        const int64_t other = i + cg_random_below(random, count - i);
        const int64_t item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}

void cg_random_order(cg_random *random, int64_t *order, int64_t count, int64_t drawn)
{
    for (int64_t i = 0; i < count; i++)
        order[i] = i;
    cg_random_draw(random, order, count, drawn);
}
