/* The approximate index on a million rows. It leaves its input and answer for index_peer.py, which
 * repeats the constants below. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    POINTS = 1000000,
    QUERIES = 100000,
    COLUMNS = 64,
    NEIGHBORS = 10
};

#define RECALL 0.95

void bench_index(const bench *b)
{
    const int64_t answers = (int64_t)QUERIES * NEIGHBORS;
    float *values = generate_view(0, POINTS + QUERIES, COLUMNS);
    const corregen_matrix points = corregen_matrix_of(values, POINTS, COLUMNS);
    const corregen_matrix queries =
        corregen_matrix_of(values + (int64_t)POINTS * COLUMNS, QUERIES, COLUMNS);
    float *distances = new_floats(answers);
    corregen_settings *settings = new_settings(b, NULL);
    const double start = now();
    check(corregen_neighbors_at_recall(&points, &queries, NEIGHBORS, CORREGEN_EUCLIDEAN, RECALL,
                                       settings, NULL, NULL, distances));
    const float seconds = (float)(now() - start);
    printf("%-16s %9.2f s\n", "index", seconds);

    save(b, "index", "input", values, (int64_t)(POINTS + QUERIES) * COLUMNS);
    save(b, "index", "answer", distances, answers);
    save(b, "index", "seconds", &seconds, 1);
    corregen_settings_free(settings);
    free(distances);
    free(values);
}
