/* The works that have a peer. Each leaves its input, its answer and its time for peers.py, which
 * repeats the constants below. */
#include "bench.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SINKHORN_ROUNDS = 50,
    EMBEDDING = 128,
    GMM_ROUNDS = 20,
    KMEANS_COLUMNS = 256,
    KMEANS_STARTS = 10
};

static void record(const bench *b, const char *work, const stopwatch *watch, int rounds)
{
    const float outcome[] = {(float)median_lap(watch), (float)rounds};
    save(b, work, "outcome", outcome, COUNT_OF(outcome));
    printf("%-16s %9.2f ms, %d rounds\n", work, 1e3 * outcome[0], rounds);
}

/* 1 - cosine between two views, as in training. */
static float *generate_cost(int n)
{
    float *queries = generate_view(0, n, EMBEDDING);
    float *keys = generate_view(1, n, EMBEDDING);
    float *cost = new_floats((int64_t)n * n);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            cost[i * n + j] =
                1 - cblas_sdot(EMBEDDING, queries + i * EMBEDDING, 1, keys + j * EMBEDDING, 1);
    free(keys);
    free(queries);
    return cost;
}

static void time_sinkhorn(const bench *b, const corregen_settings *settings, int n)
{
    const int64_t cells = (int64_t)n * n;
    float *values = generate_cost(n);
    float *plan = new_floats(cells);
    const corregen_matrix cost = corregen_matrix_of(values, n, n);
    corregen_transport *solver = NULL;
    corregen_transport_report report = CORREGEN_INIT(report);
    check(corregen_transport_create(settings, n, n, NULL, &solver));
    check(corregen_transport_solve(solver, &cost, NULL, NULL, plan, NULL, &report));
    stopwatch watch = {0};
    while (lap(&watch))
        check(corregen_transport_solve(solver, &cost, NULL, NULL, plan, NULL, NULL));

    char work[32];
    snprintf(work, sizeof work, "sinkhorn-%d", n);
    save(b, work, "input", values, cells);
    save(b, work, "answer", plan, cells);
    record(b, work, &watch, report.rounds);
    corregen_transport_free(solver);
    free(plan);
    free(values);
}

void bench_sinkhorn(const bench *b)
{
    corregen_settings *settings = new_settings(b, "paper");
    set(settings, "sinkhorn_rounds", SINKHORN_ROUNDS);
    set(settings, "rho", 0); /* POT has no virtual samples */
    const int sizes[] = {512, 1024, 4096};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        time_sinkhorn(b, settings, sizes[i]);
    corregen_settings_free(settings);
}

void bench_gmm(const bench *b)
{
    corregen_settings *settings = new_settings(b, "paper");
    set(settings, "gmm_rounds", GMM_ROUNDS);
    set(settings, "gmm_tolerance", 0);
    float *values = generate_view(0, SAMPLES, EMBEDDING);
    const corregen_matrix points = corregen_matrix_of(values, SAMPLES, EMBEDDING);
    const corregen_matrix start = corregen_matrix_of(values, CLUSTERS, EMBEDDING);
    corregen_gmm *gmm = NULL;
    corregen_gmm_report report = CORREGEN_INIT(report);
    check(corregen_gmm_create(settings, CLUSTERS, SAMPLES, EMBEDDING, NULL, &gmm));
    stopwatch watch = {0};
    while (lap(&watch))
        check(corregen_gmm_fit(gmm, &points, &start, NULL, &report));

    save(b, "gmm", "input", values, (int64_t)SAMPLES * EMBEDDING);
    save(b, "gmm", "answer", report.means, (int64_t)CLUSTERS * EMBEDDING);
    record(b, "gmm", &watch, report.rounds);
    corregen_gmm_free(gmm);
    free(values);
    corregen_settings_free(settings);
}

void bench_kmeans(const bench *b)
{
    corregen_settings *settings = new_settings(b, "paper");
    float *values = generate_view(0, SAMPLES, KMEANS_COLUMNS);
    const corregen_matrix points = corregen_matrix_of(values, SAMPLES, KMEANS_COLUMNS);
    const corregen_matrix starts =
        corregen_matrix_of(values, (int64_t)KMEANS_STARTS * CLUSTERS, KMEANS_COLUMNS);
    corregen_kmeans_report report = CORREGEN_INIT(report);
    stopwatch watch = {0};
    while (lap(&watch))
        check(corregen_kmeans(&points, CLUSTERS, CORREGEN_EUCLIDEAN, &starts, settings, NULL, NULL,
                              NULL, &report));

    save(b, "kmeans", "input", values, (int64_t)SAMPLES * KMEANS_COLUMNS);
    const float inertia = (float)report.inertia;
    save(b, "kmeans", "answer", &inertia, 1);
    record(b, "kmeans", &watch, report.rounds);
    free(values);
    corregen_settings_free(settings);
}
