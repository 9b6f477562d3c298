/* Whole fits with no setting but the cluster count, and predictions from the model. */
#include "bench.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SERVED_TRAINING_ROWS = 10000,
    SERVED_COLUMNS = 64,
    MOST_SERVED_ROWS = 1000
};

typedef struct shape {
    int rows;
    int columns;
    int views;
    int clusters;
} shape;

typedef struct table {
    int count;
    float *values[CORREGEN_MAX_VIEWS];
    corregen_matrix matrices[CORREGEN_MAX_VIEWS];
    const corregen_matrix *views[CORREGEN_MAX_VIEWS];
} table;

static void generate_table(table *t, shape s)
{
    t->count = s.views;
    for (int view = 0; view < s.views; view++) {
        t->values[view] = generate_clusters(view, s.rows, s.columns, s.clusters);
        t->matrices[view] = corregen_matrix_of(t->values[view], s.rows, s.columns);
        t->views[view] = &t->matrices[view];
    }
}

static void free_table(const table *t)
{
    for (int view = 0; view < t->count; view++)
        free(t->values[view]);
}

/* ---- Growth ---- */

typedef struct usage {
    size_t held;
    size_t peak;
} usage;

typedef union block_header {
    size_t bytes;
    max_align_t alignment;
} block_header;

static void *allocate_counted(void *user, size_t bytes)
{
    usage *u = user;
    block_header *block = malloc(sizeof *block + bytes);
    if (!block)
        return NULL;
    block->bytes = bytes;
    u->held += bytes;
    u->peak = u->held > u->peak ? u->held : u->peak;
    return block + 1;
}

static void release_counted(void *user, void *memory)
{
    block_header *block = (block_header *)memory - 1;
    ((usage *)user)->held -= block->bytes;
    free(block);
}

typedef struct cost {
    double seconds;
    double megabytes;
} cost;

static cost measure_fit(const bench *b, shape s)
{
    table t;
    generate_table(&t, s);
    usage used = {0};
    const corregen_allocator allocator = {sizeof allocator, &used, allocate_counted,
                                          release_counted};
    corregen_settings *settings = new_settings(b, NULL);
    corregen_results results = CORREGEN_INIT(results);
    results.confidence = new_floats(s.rows);
    results.match_probability = new_floats((int64_t)s.rows * s.views);
    const double start = now();
    check(corregen_fit(t.views, s.views, s.clusters, settings, &allocator, &results, NULL));
    const cost measured = {now() - start, (double)used.peak / 1e6};
    free(results.match_probability);
    free(results.confidence);
    corregen_settings_free(settings);
    free_table(&t);
    return measured;
}

/* Each size in turn is ten times the first line's, or as near as the limit on views allows. */
void bench_growth(const bench *b)
{
    const shape shapes[] = {{5000, 200, 2, 10},
                            {50000, 200, 2, 10},
                            {5000, 2000, 2, 10},
                            {5000, 200, CORREGEN_MAX_VIEWS, 10},
                            {5000, 200, 2, 100}};
    printf("\n%6s %8s %6s %9s %15s %15s\n", "rows", "columns", "views", "clusters", "seconds",
           "MB allocated");
    cost first = {0};
    for (const shape *s = shapes; s < shapes + COUNT_OF(shapes); s++) {
        const cost c = measure_fit(b, *s);
        first = s == shapes ? c : first;
        printf("%6d %8d %6d %9d %7.2f (%4.1fx) %7.0f (%4.1fx)\n", s->rows, s->columns, s->views,
               s->clusters, c.seconds, c.seconds / first.seconds, c.megabytes,
               c.megabytes / first.megabytes);
    }
}

/* ---- Serving ---- */

/* What a service does for a request: wrap the rows, then ask for their clusters and their audit. */
static void time_requests(const corregen_model *model, const corregen_settings *settings, table *t,
                          int rows)
{
    static int32_t cluster[MOST_SERVED_ROWS];
    static float match_probability[2 * MOST_SERVED_ROWS];
    const corregen_results results = {
        .size = sizeof results, .cluster = cluster, .match_probability = match_probability};
    int64_t first = SERVED_TRAINING_ROWS;
    stopwatch watch = {0};
    while (lap(&watch)) {
        first = first + 2 * (int64_t)rows > SERVED_TRAINING_ROWS + MOST_SERVED_ROWS
                    ? SERVED_TRAINING_ROWS
                    : first + rows;
        for (int view = 0; view < t->count; view++)
            t->matrices[view] =
                corregen_matrix_of(t->values[view] + first * SERVED_COLUMNS, rows, SERVED_COLUMNS);
        corregen_data *data = NULL;
        check(corregen_data_create(t->views, t->count, NULL, &data));
        check(corregen_model_predict(model, data, settings, &results));
        corregen_data_free(data);
    }
    printf("predict %4d rows with their audit: %8.3f ms\n", rows, 1e3 * median_lap(&watch));
}

void bench_predict(const bench *b)
{
    table t;
    generate_table(&t,
                   (shape){SERVED_TRAINING_ROWS + MOST_SERVED_ROWS, SERVED_COLUMNS, 2, CLUSTERS});
    for (int view = 0; view < t.count; view++)
        t.matrices[view].rows = SERVED_TRAINING_ROWS;
    corregen_settings *settings = new_settings(b, NULL);
    corregen_model *model = NULL;
    check(corregen_fit(t.views, t.count, CLUSTERS, settings, NULL, NULL, &model));
    putchar('\n');
    for (int rows = 1; rows <= MOST_SERVED_ROWS; rows *= 10)
        time_requests(model, settings, &t, rows);
    corregen_model_free(model);
    corregen_settings_free(settings);
    free_table(&t);
}
