#include "bench.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

/* peers.py times by the same rule. */
#define LEAST_SECONDS 1.0
#define LEAST_LAPS    5

static clockid_t chosen_clock = CLOCK_MONOTONIC;

void choose_clock(int threads)
{
    chosen_clock = threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
}

double now(void)
{
    struct timespec time;
    clock_gettime(chosen_clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int lap(stopwatch *watch)
{
    const int laps = watch->count++;
    watch->marks[laps] = now();
    return laps < LEAST_LAPS ||
           (laps < MOST_LAPS && watch->marks[laps] - watch->marks[0] < LEAST_SECONDS);
}

static int rising(const void *first, const void *second)
{
    const double gap = *(const double *)first - *(const double *)second;
    return (gap > 0) - (gap < 0);
}

double median_lap(const stopwatch *watch)
{
    const int count = watch->count - 1;
    double laps[MOST_LAPS];
    for (int i = 0; i < count; i++)
        laps[i] = watch->marks[i + 1] - watch->marks[i];
    qsort(laps, (size_t)count, sizeof *laps, rising);
    return laps[count / 2];
}

/* The machine at its best: the fastest lap of a large product. */
double measure_sgemm_rate(int threads)
{
    const int n = 2048;
    const int host_threads = openblas_get_num_threads();
    float *factor = generate_view(0, n, n);
    float *product = new_floats((int64_t)n * n);
    double fastest = INFINITY;
    openblas_set_num_threads(threads);
    for (stopwatch watch = {0}; lap(&watch);) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, factor, n, factor, n, 0,
                    product, n);
        fastest = fmin(fastest, now() - watch.marks[watch.count - 1]);
    }
    openblas_set_num_threads(host_threads);
    free(product);
    free(factor);
    return 2.0 * n * n * n / fastest;
}
