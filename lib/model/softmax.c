/* Adam descends in small steps of the rows, each fold left out in turn. A fold stops at the epoch
 * that suits its own rows best, which calibrates it, and the folds' coefficients are averaged. */
#include "model/softmax.h"

#include "core/error.h"
#include "core/numbers.h"
#include "encoder/adam.h"
#include "kernels/blas.h"

#include <math.h>

enum {
    FOLDS = 4,
    STEP_ROWS = 128,
    MOST_STEPS = 1500, /* of a fold */
    PATIENCE = 3       /* epochs */
};

#define LEARNING_RATE 0.05

typedef struct learner {
    const cg_device *device;
    const cg_softmax_task *task;
    cg_parameters parameters;
    float *errors; /* STEP_ROWS x classes */
    float *best;
} learner;

/* Leaves the loss's gradient at the logits in `errors`, and returns the loss. */
static double judge_rows(const learner *l, int64_t first, int64_t count)
{
    const cg_kernels *kernels = l->device->kernels;
    const cg_softmax_task *task = l->task;
    const int64_t classes = task->class_count;
    cg_product(l->device, CG_ABT, count, classes, task->rows.columns, cg_point(&task->rows, first),
               l->parameters.values, l->errors);
    double loss = 0;
    for (int64_t i = 0; i < count; i++) {
        float *row = l->errors + i * classes;
        const float weight = task->weights[first + i];
        const float top = kernels->maximum(row, classes);
        const float own = row[task->classes[first + i]];
        const float sum = kernels->exp(row, row, top, 1, classes);
        loss += weight * (logf(sum) + top - own);
        kernels->scale(row, row, weight / sum, classes);
        row[task->classes[first + i]] -= weight;
    }
    return loss;
}

static double go_through(learner *l, int64_t first, int64_t end, bool learns)
{
    double loss = 0;
    for (; first < end; first += STEP_ROWS) {
        const int64_t count = cg_min(STEP_ROWS, end - first);
        loss += judge_rows(l, first, count);
        if (!learns)
            continue;
        cg_product(l->device, CG_ATB, l->task->class_count, l->task->rows.columns, count, l->errors,
                   cg_point(&l->task->rows, first), l->parameters.gradient);
        cg_adam_step(l->device, &l->parameters, LEARNING_RATE);
    }
    return loss;
}

static corregen_status fit_fold(learner *l, int fold, cg_arena *scratch)
{
    const int64_t rows = l->task->rows.rows;
    const int64_t held_out[2] = {fold * rows / FOLDS, (fold + 1) * rows / FOLDS};
    cg_parameters_allocate(&l->parameters, l->task->class_count * l->task->rows.columns, scratch);
    CG_TRY(cg_arena_status(scratch));
    double least = INFINITY;
    for (int waited = 0; waited < PATIENCE && l->parameters.steps < MOST_STEPS; waited++) {
        CG_TRY(cg_progress(l->device, fold, FOLDS));
        go_through(l, 0, held_out[0], true);
        go_through(l, held_out[1], rows, true);
        const double loss = go_through(l, held_out[0], held_out[1], false);
        if (loss < least) {
            least = loss;
            waited = -1;
            cg_copy(l->best, l->parameters.values, l->parameters.count);
        }
    }
    return CORREGEN_OK;
}

corregen_status cg_fit_softmax(const cg_device *device, const cg_softmax_task *task,
                               cg_arena *scratch, float *coefficients)
{
    const int64_t count = task->class_count * task->rows.columns;
    learner l = {device, task, .errors = CG_NEW_TABLE(scratch, float, STEP_ROWS, task->class_count),
                 .best = CG_NEW(scratch, float, count)};
    cg_zero(coefficients, count);
    for (int fold = 0; fold < FOLDS; fold++) {
        CG_TRY(fit_fold(&l, fold, scratch));
        device->kernels->combine(coefficients, 1, coefficients, 1.0F / FOLDS, l.best, count);
    }
    return CORREGEN_OK;
}
