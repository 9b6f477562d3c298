/* A host that uses every callback, each of which can fail with CORREGEN_ERROR_CALLBACK. */
#ifndef TESTS_RELIABILITY_HOST_H
#define TESTS_RELIABILITY_HOST_H

#include "faults.h"
#include "support/samples.h"

enum {
    HOST_ROWS = 24,
    HOST_VIEWS = 2,
    HOST_EMBEDDING = 2 /* as in smallest_settings() */
};

typedef struct host {
    fault trap;
    samples *set;
    corregen_source source;
    corregen_results results; /* asks for everything */
    corregen_callbacks callbacks;

    /* View 1's encoder adds a learned offset to the first columns. */
    corregen_encoder_ops ops;
    const corregen_encoder_ops *encoders[HOST_VIEWS];
    float offsets[2]; /* by corregen_role */
    float gradient;
} host;

host *new_host(void);

#endif
