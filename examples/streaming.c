/* The library runs the loop and asks the host for each batch, so the rows are never in memory
 * together. A real host would read them from a file or a database. */
#include "example.h"

/* The library asks for no more rows at once, unless batch_size is larger. */
enum {
    MOST_ROWS = 1024
};

static corregen_status read_rows(void *user, int32_t view, const int64_t *rows, int64_t count,
                                 corregen_matrix *batch)
{
    *batch = observe_rows(view, rows, count, (float *)user);
    return CORREGEN_OK;
}

/* Returning CORREGEN_STOPPED here would pause the run. */
static corregen_status report(void *user, corregen_trainer *trainer,
                              const corregen_progress *progress)
{
    (void)trainer;
    if (progress->epoch_ended)
        fprintf((FILE *)user, "epoch %d: loss %.5f\n", (int)progress->epoch, progress->epoch_loss);
    return CORREGEN_OK;
}

int main(void)
{
    static float buffer[MOST_ROWS * COLUMNS];
    const int64_t columns[VIEWS] = {COLUMNS, COLUMNS};
    corregen_source source = CORREGEN_INIT(source);
    source.user = buffer;
    source.rows = ROWS;
    source.views = VIEWS;
    source.columns = columns;
    source.read = read_rows;
    corregen_data *data;
    check(corregen_data_create_streamed(&source, NULL, &data));

    corregen_callbacks callbacks = CORREGEN_INIT(callbacks);
    callbacks.user = stdout;
    callbacks.progress = report;
    corregen_settings *settings = example_settings();
    corregen_trainer *trainer;
    check(corregen_trainer_create(settings, data, &callbacks, NULL, &trainer));
    check(corregen_trainer_run(trainer));
    finish_and_score(trainer);

    corregen_trainer_free(trainer);
    corregen_settings_free(settings);
    corregen_data_free(data);
    return 0;
}
