#include "training.h"

#include "owned.h"
#include "settings.h"

DEFINE_RELEASE(trainer)
DEFINE_RELEASE(model)

static corregen_status take_embedding(void *user, int64_t first_row, int64_t rows, int64_t columns,
                                      const float *values)
{
    outcome *into = user;
    if (first_row == 0) {
        into->embedding_columns = columns;
        into->embedding = zeros(into->rows * columns);
    }
    memcpy(into->embedding + first_row * columns, values, (size_t)(rows * columns) * sizeof(float));
    return CORREGEN_OK;
}

static outcome *new_outcome(const samples *set)
{
    int64_t pairs = set->rows * set->view_count;
    outcome *made = SCRATCH(outcome, 1);
    made->rows = set->rows;
    made->views = set->view_count;
    made->results = (corregen_results){.size = sizeof(corregen_results),
                                       .cluster = SCRATCH(int32_t, set->rows),
                                       .confidence = zeros(set->rows),
                                       .match_probability = zeros(pairs),
                                       .best_partner = SCRATCH(int64_t, pairs),
                                       .unalignable = zeros(pairs),
                                       .mismatch_rate = SCRATCH(double, set->view_count),
                                       .user = made,
                                       .take_embedding = take_embedding};
    return made;
}

outcome *fit(const samples *set, const corregen_settings *settings)
{
    outcome *made = new_outcome(set);
    ASSERT_OK(
        corregen_fit(set->views, set->view_count, 0, settings, NULL, &made->results, &made->model));
    own_model(made->model);
    return made;
}

outcome *finish(corregen_trainer *trainer, const samples *set)
{
    outcome *made = new_outcome(set);
    ASSERT_OK(corregen_trainer_finish(trainer, &made->results, &made->model));
    own_model(made->model);
    return made;
}

outcome *run_and_finish(corregen_trainer *trainer, const samples *set)
{
    ASSERT_OK(corregen_trainer_run(trainer));
    return finish(trainer, set);
}

outcome *predict(const corregen_model *model, const samples *set)
{
    outcome *made = new_outcome(set);
    ASSERT_OK(corregen_model_predict(model, data_of(set), info_of(model).settings, &made->results));
    return made;
}

outcome *recluster(const corregen_model *model, const samples *set,
                   const corregen_settings *settings)
{
    outcome *made = new_outcome(set);
    ASSERT_OK(
        corregen_model_recluster(model, data_of(set), settings, &made->results, &made->model));
    own_model(made->model);
    return made;
}

void assert_same_outcome(const outcome *actual, const outcome *expected)
{
    int64_t rows = expected->rows;
    int64_t pairs = rows * expected->views;
    ck_assert_int_eq(actual->embedding_columns, expected->embedding_columns);
    ASSERT_SAME_BITS(actual->embedding, expected->embedding, rows * expected->embedding_columns);
    ASSERT_SAME_BITS(actual->results.cluster, expected->results.cluster, rows);
    ASSERT_SAME_BITS(actual->results.confidence, expected->results.confidence, rows);
    ASSERT_SAME_BITS(actual->results.match_probability, expected->results.match_probability, pairs);
    ASSERT_SAME_BITS(actual->results.best_partner, expected->results.best_partner, pairs);
    ASSERT_SAME_BITS(actual->results.unalignable, expected->results.unalignable, pairs);
    ASSERT_SAME_BITS(actual->results.mismatch_rate, expected->results.mismatch_rate,
                     expected->views);
}

double embedding_difference(const outcome *first, const outcome *second)
{
    ck_assert_int_eq(first->embedding_columns, second->embedding_columns);
    return largest_difference(first->embedding, second->embedding,
                              first->rows * first->embedding_columns);
}

corregen_trainer *own_trainer(corregen_trainer *trainer)
{
    return own(trainer, release_trainer);
}

corregen_model *own_model(corregen_model *model)
{
    return own(model, release_model);
}

corregen_trainer *trainer_for(const corregen_settings *settings, const corregen_data *data,
                              const corregen_callbacks *callbacks)
{
    corregen_trainer *trainer;
    ASSERT_OK(corregen_trainer_create(settings, data, callbacks, NULL, &trainer));
    return own_trainer(trainer);
}

corregen_tensor tensor_of(corregen_trainer *trainer, const char *name)
{
    corregen_tensor tensor = CORREGEN_INIT(tensor);
    ASSERT_OK(corregen_trainer_tensor(trainer, name, &tensor));
    return tensor;
}

corregen_tensor tensor_at(corregen_trainer *trainer, int32_t index)
{
    corregen_tensor tensor = CORREGEN_INIT(tensor);
    ASSERT_OK(corregen_trainer_tensor_at(trainer, index, &tensor));
    return tensor;
}

corregen_posterior posterior_of(corregen_trainer *trainer, int32_t query_view, int32_t key_view)
{
    corregen_posterior posterior = CORREGEN_INIT(posterior);
    ASSERT_OK(corregen_trainer_posterior(trainer, query_view, key_view, &posterior));
    return posterior;
}

corregen_progress progress_of(const corregen_trainer *trainer)
{
    corregen_progress progress = CORREGEN_INIT(progress);
    ASSERT_OK(corregen_trainer_progress(trainer, &progress));
    return progress;
}

corregen_model_info info_of(const corregen_model *model)
{
    corregen_model_info info = CORREGEN_INIT(info);
    ASSERT_OK(corregen_model_describe(model, &info));
    return info;
}

const corregen_batch *const *next_batches(corregen_trainer *trainer, const samples *set)
{
    const int64_t *rows;
    int64_t count;
    ASSERT_OK(corregen_trainer_next_rows(trainer, &rows, &count));
    if (count == 0)
        return NULL;
    const corregen_batch **batches = SCRATCH(const corregen_batch *, set->view_count);
    for (int32_t view = 0; view < set->view_count; view++) {
        int64_t *partners = SCRATCH(int64_t, count);
        ASSERT_OK(corregen_trainer_partners(trainer, view, rows, count, partners));
        batches[view] = batches_of(set, partners, count)[view];
    }
    return batches;
}

void whole_step(corregen_trainer *trainer, const corregen_batch *const *batches)
{
    ASSERT_OK(corregen_trainer_step(trainer, batches, NULL));
}

void drive_epoch(corregen_trainer *trainer, const samples *set, step_function *step)
{
    const corregen_batch *const *batches;
    while ((batches = next_batches(trainer, set)))
        step(trainer, batches);
    ASSERT_OK(corregen_trainer_end_epoch(trainer));
}
