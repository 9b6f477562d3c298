/* Softmax regression whose probabilities hold on rows that it has not seen. */
#ifndef CG_MODEL_SOFTMAX_H
#define CG_MODEL_SOFTMAX_H

#include "core/points.h"
#include "kernels/device.h"

typedef struct cg_softmax_task {
    cg_points rows; /* in random order */
    const int32_t *classes;
    const float *weights; /* of the rows */
    int64_t class_count;
} cg_softmax_task;

/* `coefficients` is class_count x the rows' columns. */
corregen_status cg_fit_softmax(const cg_device *device, const cg_softmax_task *task,
                               cg_arena *scratch, float *coefficients);

#endif
