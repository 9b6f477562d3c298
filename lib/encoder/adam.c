#include "encoder/adam.h"

#include "core/parallel.h"

#include <math.h>

#define FIRST_DECAY  0.9
#define SECOND_DECAY 0.99
#define EPSILON      1e-8F

void cg_parameters_allocate(cg_parameters *parameters, int64_t count, cg_arena *arena)
{
    parameters->count = count;
    parameters->values = CG_NEW(arena, float, count);
    parameters->gradient = CG_NEW(arena, float, count);
    parameters->first_moment = CG_NEW(arena, float, count);
    parameters->second_moment = CG_NEW(arena, float, count);
}

typedef struct adam_job {
    const cg_kernels *kernels;
    const cg_parameters *parameters;
    cg_adam_rule rule;
} adam_job;

static void adam_range(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const adam_job *job = context;
    const cg_parameters *p = job->parameters;
    job->kernels->adam(&job->rule, p->values + begin, p->gradient + begin, p->first_moment + begin,
                       p->second_moment + begin, end - begin);
}

void cg_adam_step(const cg_device *device, cg_parameters *parameters, double learning_rate)
{
    const double steps = (double)++parameters->steps;
    adam_job job = {device->kernels,
                    parameters,
                    {.first_decay = (float)FIRST_DECAY,
                     .second_decay = (float)SECOND_DECAY,
                     .step_size = (float)(learning_rate / (1 - pow(FIRST_DECAY, steps))),
                     .second_correction = (float)(1 / sqrt(1 - pow(SECOND_DECAY, steps))),
                     .epsilon = EPSILON}};
    cg_parallel_ranges(device->threads, parameters->count, 4, adam_range, &job);
}

typedef struct follow_job {
    const cg_kernels *kernels;
    double momentum;
    const float *online;
    const float *target;
    float *out;
} follow_job;

static void follow_range(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const follow_job *job = context;
    job->kernels->combine(job->out + begin, (float)job->momentum, job->target + begin,
                          (float)(1 - job->momentum), job->online + begin, end - begin);
}

void cg_follow(const cg_device *device, const cg_parameters *parameters, double momentum,
               const float *target, float *out)
{
    follow_job job = {device->kernels, momentum, parameters->values, target, out};
    cg_parallel_ranges(device->threads, parameters->count, 2, follow_range, &job);
}
