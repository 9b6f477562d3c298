/* The paper's noise protocol, applied to a copy of the input. */
#ifndef RUN_NOISE_H
#define RUN_NOISE_H

#include "input/dataset.h"
#include "support/library.h"

typedef struct noise_level {
    double mismatch; /* the share of each later view's rows that are permuted */
    double corrupt;  /* the share of each view's rows that get Gaussian noise */
} noise_level;

typedef struct noisy_data {
    corregen_data *mismatched;
    corregen_data *corrupted; /* also mismatched; NULL without corruption */
    /* Row i of a view from 1 up is row origin[view][i] of the input. */
    const int64_t *origin[CORREGEN_MAX_VIEWS];
    GPtrArray *storage;
} noisy_data;

/* `noisy` starts from zeros, and borrows view 0 from `input`. */
bool noisy_data_init(noisy_data *noisy, const dataset *input, noise_level level, uint64_t seed,
                     GError **error);
void noisy_data_clear(noisy_data *noisy);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(noisy_data, noisy_data_clear)

#endif
