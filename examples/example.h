/* What the examples share: made-up samples, and giving up on an error. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <corregen.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 1000,
    VIEWS = 2,
    COLUMNS = 16,
    CLASSES = 5,
    TRAITS = 6,
    SHUFFLED_ROWS = 301
};

static inline void check(corregen_status status)
{
    if (status != CORREGEN_OK) {
        fprintf(stderr, "error: %s\n", corregen_last_error());
        exit(EXIT_FAILURE);
    }
}

/* A number from -1 to 1 that looks random but depends only on its arguments. */
static inline float scatter(uint64_t stream, uint64_t row, uint64_t column)
{
    uint64_t bits = (stream << 56 | row << 8 | column) + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
    return (float)(bits >> 40) / (1 << 23) - 1;
}

/* The sample that a row really shows. View 1's first rows are out of order. */
static inline int64_t sample_in(int32_t view, int64_t row)
{
    return view == 1 && row < SHUFFLED_ROWS ? (37 * row + 11) % SHUFFLED_ROWS : row;
}

/* A sample's traits lie near those of its class. Each view mixes them its own way, with noise. */
static inline void observe(int32_t view, int64_t row, float *values)
{
    int64_t sample = sample_in(view, row);
    for (int column = 0; column < COLUMNS; column++) {
        values[column] = 0.1F * scatter(2 + view, sample, column);
        for (int trait = 0; trait < TRAITS; trait++) {
            float amount = scatter(0, sample % CLASSES, trait) + 0.5F * scatter(1, sample, trait);
            values[column] += amount * scatter(4 + view, column, trait);
        }
    }
}

static inline corregen_matrix observe_rows(int32_t view, const int64_t *rows, int64_t count,
                                           float *values)
{
    for (int64_t i = 0; i < count; i++)
        observe(view, rows[i], values + i * COLUMNS);
    return corregen_matrix_of(values, count, COLUMNS);
}

/* All rows of both views, as corregen_fit and corregen_data_create take them. */
static inline const corregen_matrix *const *example_views(void)
{
    static float values[VIEWS][ROWS * COLUMNS];
    static corregen_matrix matrices[VIEWS];
    static const corregen_matrix *views[VIEWS];
    for (int32_t view = 0; view < VIEWS; view++) {
        for (int64_t row = 0; row < ROWS; row++)
            observe(view, row, values[view] + row * COLUMNS);
        matrices[view] = corregen_matrix_of(values[view], ROWS, COLUMNS);
        views[view] = &matrices[view];
    }
    return views;
}

/* Small networks and a short schedule, which are enough for these samples. */
static inline corregen_settings *example_settings(void)
{
    corregen_settings *settings;
    check(corregen_settings_create(NULL, &settings));
    check(corregen_settings_preset(settings, "compact"));
    check(corregen_settings_set_number(settings, "clusters", CLASSES));
    check(corregen_settings_set(settings, "hidden", "64,64"));
    check(corregen_settings_set(settings, "embedding", "16"));
    check(corregen_settings_set(settings, "batch_size", "128"));
    check(corregen_settings_set(settings, "epochs", "20"));
    check(corregen_settings_set(settings, "warmup_epochs", "5"));
    check(corregen_settings_set(settings, "guide_epoch", "10"));
    return settings;
}

static inline void print_scores(const char *title, const int32_t *cluster)
{
    int32_t classes[ROWS];
    for (int32_t row = 0; row < ROWS; row++)
        classes[row] = row % CLASSES;
    corregen_scores scores = CORREGEN_INIT(scores);
    check(corregen_score_clusters(classes, cluster, ROWS, NULL, &scores));
    printf("%s: ACC %.1f, NMI %.1f, ARI %.1f\n", title, 100 * scores.accuracy, 100 * scores.nmi,
           100 * scores.ari);
}

static inline void finish_and_score(corregen_trainer *trainer)
{
    int32_t cluster[ROWS];
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = cluster;
    check(corregen_trainer_finish(trainer, &results, NULL));
    print_scores("CorreGen", cluster);
}

#endif
