/* Random streams named by a seed, a purpose and an index. No stream outlives the work that draws
 * from it, so a checkpoint needs only its step and epoch counters. */
#ifndef CG_CORE_RANDOM_H
#define CG_CORE_RANDOM_H

#include <stdint.h>

/* Results depend on these numbers: append only. */
typedef enum cg_purpose {
    CG_RANDOM_ENCODER,
    CG_RANDOM_PREDICTOR,
    CG_RANDOM_DROPOUT,
    CG_RANDOM_SHUFFLE,
    CG_RANDOM_GMM,
    CG_RANDOM_KMEANS,
    CG_RANDOM_SAMPLE,
    CG_RANDOM_PAIRING,
    CG_RANDOM_MISMATCH,
    CG_RANDOM_CORRUPTION,
    CG_RANDOM_PCA,
    CG_RANDOM_AUDIT,
    CG_RANDOM_INPUT_NOISE,
    CG_RANDOM_VIEW_WEIGHTS,
    CG_RANDOM_STABILITY
} cg_purpose;

typedef struct cg_random {
    uint64_t state;
} cg_random;

/* SplitMix64's finaliser: every input bit reaches every output bit. */
static inline uint64_t cg_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

cg_random cg_random_stream(uint64_t seed, cg_purpose purpose, int64_t index);

/* An independent stream for each index. */
cg_random cg_random_branch(cg_random parent, int64_t index);

uint64_t cg_random_bits(cg_random *random);
double cg_random_uniform(cg_random *random); /* in [0, 1) */
double cg_random_normal(cg_random *random);
int64_t cg_random_below(cg_random *random, int64_t bound);

/* Uniform in +-bound. */
void cg_random_fill(cg_random *random, float *values, int64_t count, double bound);

/* Brings a random `drawn` of the items to the front, in random order. */
void cg_random_draw(cg_random *random, int64_t *items, int64_t count, int64_t drawn);

/* The same, of the numbers 0 to count - 1. */
void cg_random_order(cg_random *random, int64_t *order, int64_t count, int64_t drawn);

#endif
