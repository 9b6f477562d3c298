/* Views that identify each other's very rows, as the audit needs: both are noisy images of one
 * hidden point, drawn around its class's centre. */
#ifndef TESTS_SUPPORT_LINKED_H
#define TESTS_SUPPORT_LINKED_H

#include "samples.h"

/* Row i has class i % classes. */
samples *linked_samples(int64_t rows, int32_t classes, uint64_t seed);

/* Permutes a share of view 1's rows, and returns the row that each came from. */
int64_t *mismatch_samples(samples *set, double ratio);

#endif
