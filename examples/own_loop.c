/* The host runs the loop, and edits the posterior Q between the E-step and the M-step: here it
 * knows that some pairs are right. */
#include "example.h"

enum {
    BATCH_SIZE = 100,
    FIRST_VERIFIED_ROW = 900
};

/* A verified row of view 0 belongs with its own row of view 1 and with no other. */
static void pin_verified_pairs(corregen_trainer *trainer)
{
    corregen_posterior posterior = CORREGEN_INIT(posterior);
    check(corregen_trainer_posterior(trainer, 0, 1, &posterior));
    for (int64_t i = 0; i < posterior.rows; i++) {
        if (posterior.query_rows[i] < FIRST_VERIFIED_ROW)
            continue;
        for (int64_t j = 0; j < posterior.columns; j++) {
            int is_pair = posterior.key_rows[j] == posterior.query_rows[i];
            posterior.q[i * posterior.columns + j] = is_pair ? 1 : 0;
        }
    }
}

static void take_step(corregen_trainer *trainer, const int64_t *rows, int64_t count)
{
    static float values[VIEWS][BATCH_SIZE * COLUMNS];
    corregen_matrix features[VIEWS];
    corregen_batch parts[VIEWS];
    const corregen_batch *batches[VIEWS];
    for (int32_t view = 0; view < VIEWS; view++) {
        features[view] = observe_rows(view, rows, count, values[view]);
        corregen_batch part = CORREGEN_INIT(part);
        part.rows = rows;
        part.features = &features[view];
        parts[view] = part;
        batches[view] = &parts[view];
    }
    check(corregen_trainer_e_step(trainer, batches));
    pin_verified_pairs(trainer);
    check(corregen_trainer_m_step(trainer, NULL));
}

static void train_one_epoch(corregen_trainer *trainer)
{
    const int64_t *rows;
    int64_t count;
    check(corregen_trainer_next_rows(trainer, &rows, &count));
    while (count > 0) {
        take_step(trainer, rows, count);
        check(corregen_trainer_next_rows(trainer, &rows, &count));
    }
    check(corregen_trainer_end_epoch(trainer));
}

int main(void)
{
    corregen_settings *settings = example_settings();
    check(corregen_settings_set_number(settings, "batch_size", BATCH_SIZE));
    corregen_data *data;
    check(corregen_data_create(example_views(), VIEWS, NULL, &data));
    corregen_trainer *trainer;
    check(corregen_trainer_create(settings, data, NULL, NULL, &trainer));

    corregen_progress progress = CORREGEN_INIT(progress);
    do {
        train_one_epoch(trainer);
        check(corregen_trainer_progress(trainer, &progress));
        printf("epoch %d: loss %.5f\n", (int)progress.epoch, progress.epoch_loss);
    } while (progress.epoch < progress.epochs);
    finish_and_score(trainer);

    corregen_trainer_free(trainer);
    corregen_data_free(data);
    corregen_settings_free(settings);
    return 0;
}
