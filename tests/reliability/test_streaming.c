/* Training on and clustering rows that are made on request and never fit in memory. */
#include "faults.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <stdlib.h>

enum {
    VIEWS = 2,
    COLUMNS = 256,
    MOST_READ_ROWS = 1024,
    NOISE_CELLS = 65521,
    ROWS = 64000,
    DATA_BYTES = sizeof(float) * ROWS * VIEWS * COLUMNS,
    CAP = DATA_BYTES / 4,
    MOST_BYTES_FOR_A_ROW = 112
};

typedef struct generator {
    const float *noise;
    float batch[MOST_READ_ROWS * COLUMNS];
} generator;

/* In view 1 every seventh row shows another class. */
static corregen_status read_rows(void *user, int32_t view, const int64_t *rows, int64_t count,
                                 corregen_matrix *batch)
{
    generator *g = user;
    for (int64_t i = 0; i < count; i++) {
        const int64_t shift = view == 1 && rows[i] % 7 == 0 ? 1 + rows[i] % 2 : 0;
        const int64_t class = (rows[i] + shift) % SAMPLE_CLASSES;
        float *row = g->batch + i * COLUMNS;
        memcpy(row, g->noise + (rows[i] * VIEWS + view) * COLUMNS % NOISE_CELLS,
               COLUMNS * sizeof *row);
        for (int64_t j = class; j < COLUMNS; j += SAMPLE_CLASSES)
            row[j] += 3;
    }
    *batch = corregen_matrix_of(g->batch, count, COLUMNS);
    return CORREGEN_OK;
}

static void fit_stream(int64_t rows, meter *memory, const corregen_results *results)
{
    generator *g = SCRATCH(generator, 1);
    g->noise = random_floats(NOISE_CELLS + COLUMNS, 0);
    const corregen_source source = {
        sizeof source, g, rows, VIEWS, (const int64_t[]){COLUMNS, COLUMNS}, .read = read_rows};
    corregen_settings *settings = smallest_settings(
        "clustering=graph components=2 batch_size=32 epochs=1 guide_epoch=0 reference_rows=100");
    corregen_data *data;
    corregen_trainer *trainer;
    ASSERT_OK(corregen_data_create_streamed(&source, &memory->allocator, &data));
    ASSERT_OK(corregen_trainer_create(settings, data, NULL, &memory->allocator, &trainer));
    ASSERT_OK(corregen_trainer_run(trainer));
    ASSERT_OK(corregen_trainer_finish(trainer, results, NULL));
    corregen_trainer_free(trainer);
    corregen_data_free(data);
}

START_TEST(data_four_times_the_memory_is_clustered_and_audited)
{
    samples truth = {.rows = ROWS, .classes = SCRATCH(int32_t, ROWS)};
    uint8_t *right = SCRATCH(uint8_t, ROWS);
    for (int32_t i = 0; i < ROWS; i++) {
        truth.classes[i] = i % SAMPLE_CLASSES;
        right[i] = i % 7 != 0;
    }
    const corregen_results results = {.size = sizeof results,
                                      .cluster = SCRATCH(int32_t, ROWS),
                                      .match_probability = zeros((int64_t)ROWS * VIEWS)};
    /* The first run also makes OpenBLAS reserve its buffer. */
    meter *small = new_meter(CAP);
    meter *large = new_meter(CAP);
    fit_stream(ROWS / 5, small, &results);
    cap_further_memory(CAP);
    ck_assert(UNDER_SANITIZERS || !own(malloc(DATA_BYTES), free));
    fit_stream(ROWS, large, &results);

    ck_assert_double_gt(accuracy_of(&truth, results.cluster), 0.99);
    ck_assert_uint_le(large->peak - small->peak, (size_t)MOST_BYTES_FOR_A_ROW * (ROWS - ROWS / 5));
    double auc = 0;
    ASSERT_OK(corregen_score_auc(results.match_probability + 1, VIEWS, right, ROWS, NULL, &auc));
    ck_assert_double_gt(auc, 0.9);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("streaming");
    tcase_add_test(add_case(suite, "all"), data_four_times_the_memory_is_clustered_and_audited);
    return suite;
}
