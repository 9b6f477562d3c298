/* The driver of `make bench`. docs/performance.md describes what it measures. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <corregen.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The shape of Scene15, which the generated data share. */
enum {
    SAMPLES = 4485,
    CLUSTERS = 15,
    FIRST_COLUMNS = 59,
    OTHER_COLUMNS = 20
};

typedef struct bench {
    int threads;
    const char *folder; /* for the inputs, answers and times that peers.py reads */
    double sgemm_rate;  /* FLOP a second, on all the threads */
} bench;

/* support.c. Whatever fails ends the program. */
_Noreturn void give_up(const char *what, const char *why);
void check(corregen_status status);
float *new_floats(int64_t count);
/* Without a preset, `auto` chooses. */
corregen_settings *new_settings(const bench *b, const char *preset);
void set(corregen_settings *settings, const char *key, double value);
void save(const bench *b, const char *work, const char *part, const float *values, int64_t count);
/* Unit rows in overlapping clusters. Every view shows the same samples. */
float *generate_clusters(int view, int64_t rows, int64_t columns, int clusters);

static inline float *generate_view(int view, int64_t rows, int64_t columns)
{
    return generate_clusters(view, rows, columns, CLUSTERS);
}

/* timing.c */
enum {
    MOST_LAPS = 1000
};

typedef struct stopwatch {
    int count;
    double marks[MOST_LAPS + 1];
} stopwatch;

/* One thread is timed by its processor time, which a busy machine disturbs less; more by the wall.
 */
void choose_clock(int threads);
double now(void);
/* Marks the time, and says whether another lap is wanted. */
int lap(stopwatch *watch);
double median_lap(const stopwatch *watch);
double measure_sgemm_rate(int threads);

/* solvers.c */
void bench_sinkhorn(const bench *b);
void bench_gmm(const bench *b);
void bench_kmeans(const bench *b);

/* index.c */
void bench_index(const bench *b);

/* training.c */
void bench_scene15(const bench *b, const char *tool, const char *file);
void bench_steps(const bench *b);

/* fits.c */
void bench_growth(const bench *b);
void bench_predict(const bench *b);

#endif
