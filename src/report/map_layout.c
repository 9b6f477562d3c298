/* A neighbour embedding in the manner of UMAP (McInnes, Healy and Melville, 2018), with the kernel
 * 1 / (1 + d^2). Points start at their two principal components. Each is then drawn to its nearest
 * neighbours and pushed from random others, in shrinking steps. The clusters play no part. */
#include "report/map.h"

#include <cblas.h>
#include <glib.h>
#include <math.h>

enum {
    NEIGHBOURS = 10,
    BLOCK_ROWS = 256,
    POWER_ROUNDS = 12,
    SWEEPS = 150,
    PUSHES_PER_PULL = 3
};

#define START_SPREAD 3.0F
#define SOFTENING    0.01F

typedef struct neighbours {
    int index[NEIGHBOURS]; /* nearest first; the row itself where there are too few others */
} neighbours;

static neighbours most_similar(const float *similarity, int count, int self)
{
    neighbours found;
    float best[NEIGHBOURS];
    for (int n = 0; n < NEIGHBOURS; n++) {
        found.index[n] = self;
        best[n] = -INFINITY;
    }
    for (int j = 0; j < count; j++) {
        if (!(similarity[j] > best[NEIGHBOURS - 1]) || j == self)
            continue;
        int n = NEIGHBOURS - 1;
        for (; n > 0 && best[n - 1] < similarity[j]; n--) {
            best[n] = best[n - 1];
            found.index[n] = found.index[n - 1];
        }
        best[n] = similarity[j];
        found.index[n] = j;
    }
    return found;
}

/* The embedding's rows have unit length, so the nearest have the largest products. */
static neighbours *find_neighbours(const map_sample *sample)
{
    int count = sample->count;
    int columns = (int)sample->columns;
    neighbours *near = g_new0(neighbours, count);
    g_autofree float *products = g_new(float, (size_t)BLOCK_ROWS *count);
    for (int first = 0; first < count; first += BLOCK_ROWS) {
        int rows = MIN(BLOCK_ROWS, count - first);
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, count, columns, 1,
                    sample->values + first * sample->columns, columns, sample->values, columns, 0,
                    products, count);
        for (int i = 0; i < rows; i++)
            near[first + i] = most_similar(products + (size_t)i * count, count, first + i);
    }
    return near;
}

/* Centres `axis`, makes it orthogonal to `earlier` if there is one, and gives it unit length. */
static void normalize(float *axis, const float *earlier, int count)
{
    float mean = 0;
    for (int i = 0; i < count; i++)
        mean += axis[i] / (float)count;
    for (int i = 0; i < count; i++)
        axis[i] -= mean;
    if (earlier)
        cblas_saxpy(count, -cblas_sdot(count, earlier, 1, axis, 1), earlier, 1, axis, 1);
    cblas_sscal(count, 1 / (cblas_snrm2(count, axis, 1) + 1e-12F), axis, 1);
}

/* The rows' coordinates along the leading principal component after `earlier`, by power rounds. */
static float *principal_axis(const map_sample *sample, const float *earlier, GRand *random)
{
    int count = sample->count;
    int columns = (int)sample->columns;
    float *axis = g_new(float, count);
    g_autofree float *direction = g_new0(float, columns);
    for (int i = 0; i < count; i++)
        axis[i] = (float)g_rand_double(random);
    normalize(axis, earlier, count);
    for (int round = 0; round < POWER_ROUNDS; round++) {
        cblas_sgemv(CblasRowMajor, CblasTrans, count, columns, 1, sample->values, columns, axis, 1,
                    0, direction, 1);
        cblas_sgemv(CblasRowMajor, CblasNoTrans, count, columns, 1, sample->values, columns,
                    direction, 1, 0, axis, 1);
        normalize(axis, earlier, count);
    }
    return axis;
}

/* The jitter lets equal rows part. */
static map_point *starting_points(const map_sample *sample, GRand *random)
{
    g_autofree float *x = principal_axis(sample, NULL, random);
    g_autofree float *y = principal_axis(sample, x, random);
    float scale = START_SPREAD * sqrtf((float)sample->count);
    map_point *points = g_new0(map_point, sample->count);
    for (int i = 0; i < sample->count; i++) {
        points[i].x = scale * x[i] + (float)g_rand_double_range(random, -0.01, 0.01);
        points[i].y = scale * y[i] + (float)g_rand_double_range(random, -0.01, 0.01);
    }
    return points;
}

static void pull_together(map_point *a, map_point *b, float rate)
{
    float dx = b->x - a->x;
    float dy = b->y - a->y;
    float pull = rate / (1 + dx * dx + dy * dy);
    a->x += pull * dx;
    a->y += pull * dy;
    b->x -= pull * dx;
    b->y -= pull * dy;
}

static void push_away(map_point *a, map_point from, float rate)
{
    float dx = a->x - from.x;
    float dy = a->y - from.y;
    float square = dx * dx + dy * dy;
    float push = rate / ((SOFTENING + square) * (1 + square));
    a->x += push * dx;
    a->y += push * dy;
}

static void sweep(map_point *points, const neighbours *near, int count, float rate, GRand *random)
{
    for (int n = 0; n < NEIGHBOURS; n++) {
        for (int i = 0; i < count; i++)
            pull_together(&points[i], &points[near[i].index[n]], rate);
        /* One random offset gives every point a random other, for the price of one draw. */
        for (int push = 0; push < PUSHES_PER_PULL; push++) {
            int other = g_rand_int_range(random, 0, count);
            for (int i = 0; i < count; i++, other = other + 1 < count ? other + 1 : 0)
                push_away(&points[i], points[other], rate);
        }
    }
}

map_point *map_layout(const map_sample *sample)
{
    if (sample->count == 0)
        return NULL;
    /* The work is small, and this keeps it within any --threads. */
    openblas_set_num_threads(1);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autofree neighbours *near = find_neighbours(sample);
    map_point *points = starting_points(sample, random);
    for (int done = 0; done < SWEEPS; done++)
        sweep(points, near, sample->count, 1 - (float)done / SWEEPS, random);
    return points;
}
