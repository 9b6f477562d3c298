/* A neighbour embedding in the manner of UMAP (McInnes, Healy and Melville, 2018), with the kernel
 * 1 / (1 + d^2). Each point is drawn to its nearest neighbours and pushed from random others, in
 * shrinking steps. The clusters play no part. */
#include "report/layout.h"

#include <glib.h>
#include <math.h>

enum {
    SWEEPS = 60,
    PUSHES_PER_PULL = 3
};

#define START_SPREAD 3.0F
#define SOFTENING    0.01F

/* The jitter lets equal points part. */
static void spread_out(map_point *points, int count, GRand *random)
{
    float squares = 0;
    for (int i = 0; i < count; i++)
        squares += points[i].x * points[i].x + points[i].y * points[i].y;
    float scale = START_SPREAD / sqrtf(squares / (float)(2 * count) + 1e-12F);
    for (int i = 0; i < count; i++) {
        points[i].x = scale * points[i].x + (float)g_rand_double_range(random, -0.01, 0.01);
        points[i].y = scale * points[i].y + (float)g_rand_double_range(random, -0.01, 0.01);
    }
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

static void sweep(map_point *points, const int64_t *neighbors, int count, float rate, GRand *random)
{
    /* In a small set, the further neighbours belong to other groups. */
    for (int n = 0; n < CLAMP(count / 8, 2, LAYOUT_NEIGHBORS); n++) {
        for (int64_t i = 0; i < count; i++) {
            int64_t neighbor = neighbors[i * LAYOUT_NEIGHBORS + n];
            if (neighbor >= 0)
                pull_together(&points[i], &points[neighbor], rate);
        }
        /* One random offset gives every point a random other, for the price of one draw. */
        for (int push = 0; push < PUSHES_PER_PULL; push++) {
            int other = g_rand_int_range(random, 0, count);
            for (int i = 0; i < count; i++, other = other + 1 < count ? other + 1 : 0)
                push_away(&points[i], points[other], rate);
        }
    }
}

void lay_out(map_point *points, const int64_t *neighbors, int count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    spread_out(points, count, random);
    for (int done = 0; done < SWEEPS; done++)
        sweep(points, neighbors, count, 1 - (float)done / SWEEPS, random);
}
