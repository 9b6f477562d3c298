/* A network's parameters in one block, with their gradient and Adam's state. */
#ifndef CG_ENCODER_ADAM_H
#define CG_ENCODER_ADAM_H

#include "kernels/device.h"

typedef struct cg_parameters {
    int64_t count;
    int64_t steps;
    float *values;
    float *gradient;
    float *first_moment;
    float *second_moment;
} cg_parameters;

void cg_parameters_allocate(cg_parameters *parameters, int64_t count, cg_arena *arena);

void cg_adam_step(const cg_device *device, cg_parameters *parameters, double learning_rate);

/* out = momentum * target + (1 - momentum) * the parameters; `out` may be `target`. */
void cg_follow(const cg_device *device, const cg_parameters *parameters, double momentum,
               const float *target, float *out);

#endif
