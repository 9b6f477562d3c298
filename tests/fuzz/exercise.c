#include "exercise.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    MOST_COLUMNS = 8,
    MOST_ROUNDS = 300,
    PAIRS = EXERCISE_ROWS * CORREGEN_MAX_VIEWS
};

#define REQUIRE(promise) require(promise, #promise)

static void require(bool kept, const char *promise)
{
    if (kept)
        return;
    fprintf(stderr, "broken: %s (the last error is \"%s\")\n", promise, corregen_last_error());
    abort();
}

void mend_checksum(uint8_t *bytes, size_t count)
{
    if (count < sizeof(uint32_t))
        return;
    const uint32_t crc = (uint32_t)crc32_z(0, bytes, count - sizeof crc);
    memcpy(bytes + count - sizeof crc, &crc, sizeof crc);
}

/* NULL if a view is too wide to be worth trying. Sample 0 lacks view 1. */
static corregen_data *data_with(int32_t view_count, const int64_t *columns)
{
    static float values[EXERCISE_ROWS * MOST_COLUMNS + CORREGEN_MAX_VIEWS];
    static uint8_t present[EXERCISE_ROWS];
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        values[i] = (float)(i * i % 23);
    memset(present + 1, 1, EXERCISE_ROWS - 1);

    corregen_matrix matrices[CORREGEN_MAX_VIEWS];
    const corregen_matrix *views[CORREGEN_MAX_VIEWS];
    for (int32_t view = 0; view < view_count; view++) {
        if (columns[view] > MOST_COLUMNS)
            return NULL;
        matrices[view] = corregen_matrix_of(values + view, EXERCISE_ROWS, columns[view]);
        matrices[view].present = view == 1 ? present : NULL;
        views[view] = &matrices[view];
    }
    corregen_data *data;
    REQUIRE(corregen_data_create(views, view_count, NULL, &data) == CORREGEN_OK);
    return data;
}

corregen_data *exercise_data(void)
{
    return data_with(EXERCISE_VIEWS, (const int64_t[]){3, 2, 2});
}

/* A file may rightly ask for a billion rounds, which is slow but not a fault. */
static bool is_quick(const corregen_settings *settings)
{
    static const char *const keys[] = {"sinkhorn_rounds", "gmm_rounds", "kmeans_starts",
                                       "kmeans_rounds", "smoothing_rounds"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        double rounds = 0;
        REQUIRE(corregen_settings_get_number(settings, keys[i], &rounds) == CORREGEN_OK);
        if (rounds > MOST_ROUNDS)
            return false;
    }
    return true;
}

static corregen_settings *one_thread(void)
{
    corregen_settings *settings;
    REQUIRE(corregen_settings_create(NULL, &settings) == CORREGEN_OK);
    REQUIRE(corregen_settings_set(settings, "threads", "1") == CORREGEN_OK);
    return settings;
}

typedef struct pair_tables {
    float match_probability[PAIRS];
    float unalignable[PAIRS];
    int64_t best_partner[PAIRS];
    int64_t partner[PAIRS];
    int32_t finding[PAIRS];
    int64_t related[PAIRS];
    int64_t runner_up[PAIRS];
    int32_t at_fault[EXERCISE_ROWS];
    double mismatch_rate[CORREGEN_MAX_VIEWS];
} pair_tables;

static corregen_results results_in(pair_tables *tables)
{
    return (corregen_results){.size = sizeof(corregen_results),
                              .match_probability = tables->match_probability,
                              .best_partner = tables->best_partner,
                              .unalignable = tables->unalignable,
                              .mismatch_rate = tables->mismatch_rate,
                              .partner = tables->partner,
                              .finding = tables->finding,
                              .related = tables->related,
                              .runner_up = tables->runner_up,
                              .at_fault = tables->at_fault};
}

/* A host indexes its own arrays by these numbers, so no file may put them out of range. */
static void check_pairs(const pair_tables *tables, int32_t views)
{
    for (int i = 0; i < EXERCISE_ROWS * views; i++) {
        REQUIRE(tables->best_partner[i] >= -1 && tables->best_partner[i] < EXERCISE_ROWS);
        REQUIRE(tables->partner[i] >= -1 && tables->partner[i] < EXERCISE_ROWS);
        REQUIRE(tables->related[i] >= -1 && tables->related[i] < EXERCISE_ROWS);
        REQUIRE(tables->runner_up[i] >= -1 && tables->runner_up[i] < EXERCISE_ROWS);
        REQUIRE(i % views == 0 || corregen_finding_name(tables->finding[i]));
        REQUIRE(tables->at_fault[i / views] >= -1 && tables->at_fault[i / views] < views);
    }
}

static void predict(const corregen_model *model, const corregen_model_info *info,
                    const corregen_data *data, const corregen_settings *settings)
{
    int32_t cluster[EXERCISE_ROWS];
    pair_tables tables;
    corregen_results results = results_in(&tables);
    results.cluster = cluster;
    if (corregen_model_predict(model, data, settings, &results) != CORREGEN_OK)
        return;
    for (int i = 0; i < EXERCISE_ROWS; i++)
        REQUIRE(cluster[i] >= 0 && cluster[i] < info->clusters);
    check_pairs(&tables, info->views);
}

static void use_model(const corregen_model *model)
{
    corregen_model_info info = CORREGEN_INIT(info);
    size_t bytes = 0;
    REQUIRE(corregen_model_describe(model, &info) == CORREGEN_OK);
    REQUIRE(corregen_model_save_memory(model, NULL, 0, &bytes) == CORREGEN_OK);
    corregen_data *data = data_with(info.views, info.columns);
    corregen_settings *settings = one_thread();
    if (data)
        predict(model, &info, data, settings);
    if (data && is_quick(info.settings))
        (void)corregen_model_recluster(model, data, settings, NULL, NULL);
    corregen_settings_free(settings);
    corregen_data_free(data);
}

corregen_status exercise_model(const uint8_t *bytes, size_t count)
{
    corregen_model *model;
    const corregen_status status = corregen_model_load_memory(bytes, count, NULL, NULL, &model);
    REQUIRE((status == CORREGEN_OK) == (model != NULL));
    if (model)
        use_model(model);
    corregen_model_free(model);
    return status;
}

typedef struct unread {
    const uint8_t *bytes;
    size_t count;
} unread;

static corregen_status read_bytes(void *user, void *bytes, size_t capacity, size_t *count)
{
    unread *rest = user;
    *count = rest->count < capacity ? rest->count : capacity;
    memcpy(bytes, rest->bytes, *count);
    *rest = (unread){rest->bytes + *count, rest->count - *count};
    return CORREGEN_OK;
}

corregen_status exercise_audit(const uint8_t *bytes, size_t count)
{
    const corregen_reader reader = {sizeof reader, &(unread){bytes, count}, read_bytes};
    corregen_audit *audit;
    const corregen_status status = corregen_audit_load(&reader, NULL, &audit);
    REQUIRE((status == CORREGEN_OK) == (audit != NULL));
    corregen_data *data = exercise_data();
    corregen_settings *settings = one_thread();
    pair_tables tables;
    const corregen_results results = results_in(&tables);
    if (audit && corregen_audit_judge(audit, data, settings, &results) == CORREGEN_OK)
        check_pairs(&tables, EXERCISE_VIEWS);
    corregen_settings_free(settings);
    corregen_data_free(data);
    corregen_audit_free(audit);
    return status;
}

static corregen_status stop_after_the_epoch(void *user, corregen_trainer *trainer,
                                            const corregen_progress *progress)
{
    (void)user;
    (void)trainer;
    return progress->epoch_ended ? CORREGEN_STOPPED : CORREGEN_OK;
}

corregen_status exercise_checkpoint(const uint8_t *bytes, size_t count)
{
    const corregen_reader reader = {sizeof reader, &(unread){bytes, count}, read_bytes};
    const corregen_callbacks callbacks = {sizeof callbacks, .progress = stop_after_the_epoch};
    corregen_data *data = exercise_data();
    corregen_settings *settings = one_thread();
    corregen_trainer *trainer;
    const corregen_status status =
        corregen_trainer_load(&reader, settings, data, &callbacks, NULL, &trainer);
    REQUIRE((status == CORREGEN_OK) == (trainer != NULL));
    if (trainer && is_quick(corregen_trainer_settings(trainer))) {
        (void)corregen_trainer_run(trainer);
        (void)corregen_trainer_finish(trainer, NULL, NULL);
    }
    corregen_trainer_free(trainer);
    corregen_settings_free(settings);
    corregen_data_free(data);
    return status;
}
