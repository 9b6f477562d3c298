/* Trainers, and all the results of a fit in one value that can be compared with another. */
#ifndef TESTS_SUPPORT_TRAINING_H
#define TESTS_SUPPORT_TRAINING_H

#include "samples.h"

typedef struct outcome {
    int64_t rows;
    int32_t views;
    int64_t embedding_columns;
    float *embedding;
    corregen_results results;
    corregen_model *model; /* NULL from predict */
} outcome;

outcome *fit(const samples *set, const corregen_settings *settings);
outcome *finish(corregen_trainer *trainer, const samples *set);
outcome *run_and_finish(corregen_trainer *trainer, const samples *set);
outcome *predict(const corregen_model *model, const samples *set);
outcome *recluster(const corregen_model *model, const samples *set,
                   const corregen_settings *settings);
void assert_same_outcome(const outcome *actual, const outcome *expected);
double embedding_difference(const outcome *first, const outcome *second);

corregen_trainer *own_trainer(corregen_trainer *trainer);
corregen_model *own_model(corregen_model *model);
corregen_trainer *trainer_for(const corregen_settings *settings, const corregen_data *data,
                              const corregen_callbacks *callbacks);
corregen_tensor tensor_of(corregen_trainer *trainer, const char *name);
corregen_tensor tensor_at(corregen_trainer *trainer, int32_t index);
corregen_posterior posterior_of(corregen_trainer *trainer, int32_t query_view, int32_t key_view);
corregen_progress progress_of(const corregen_trainer *trainer);
corregen_model_info info_of(const corregen_model *model);

/* The schedule's next batches, or NULL at the end of the epoch. */
const corregen_batch *const *next_batches(corregen_trainer *trainer, const samples *set);

typedef void step_function(corregen_trainer *trainer, const corregen_batch *const *batches);
step_function whole_step;
/* Drives the trainer through one epoch of the schedule. */
void drive_epoch(corregen_trainer *trainer, const samples *set, step_function *step);

#endif
