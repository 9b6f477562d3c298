/* A two-dimensional map of a bounded sample of the embedding. */
#ifndef REPORT_MAP_H
#define REPORT_MAP_H

#include <stdint.h>

typedef struct map_sample {
    int count;
    int taken;
    int64_t *rows; /* rising */
    int64_t columns;
    float *values; /* count x columns */
} map_sample;

typedef struct map_point {
    float x;
    float y;
} map_point;

/* Chooses the rows: all of a small set, else the same random ones every time. */
void map_sample_init(map_sample *sample, int64_t rows);
void map_sample_clear(map_sample *sample);

/* Keeps the chosen ones of a block of rows. Blocks come in rising order. */
void map_sample_take(map_sample *sample, int64_t first_row, int64_t rows, int64_t columns,
                     const float *values);

/* Forgets the rows whose cluster is -1. */
void map_sample_drop_unclustered(map_sample *sample, const int32_t *cluster);

/* A point for each row, placed so that neighbours stay together. Free with g_free. */
map_point *map_layout(const map_sample *sample);

#endif
