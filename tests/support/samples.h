/* Generated input. Everything returned lives until the test ends. */
#ifndef TESTS_SUPPORT_SAMPLES_H
#define TESTS_SUPPORT_SAMPLES_H

#include <corregen.h>

enum {
    SAMPLE_CLASSES = 3,
    MOST_SAMPLE_VIEWS = 3
};

/* Uniform in -1 to 1. */
float *random_floats(int64_t count, uint64_t seed);
corregen_matrix *random_matrix(int64_t rows, int64_t columns, uint64_t seed);
corregen_matrix *matrix_of(const float *values, int64_t rows, int64_t columns);
int64_t *row_range(int64_t first, int64_t count);

/* The same numbers as a row-major float matrix, stored in another way. */
typedef enum layout {
    LAYOUT_FLOAT64,
    LAYOUT_COLUMN_MAJOR,
    LAYOUT_PADDED,
    LAYOUT_CSR,
    LAYOUT_CSR_FLOAT64,
    LAYOUT_COUNT
} layout;
corregen_matrix *stored_as(const corregen_matrix *plain, layout how);

/* Well-separated classes, rightly paired, with a different width in each view. A test may change
 * the values, or replace a matrix. */
typedef struct samples {
    int32_t view_count;
    int64_t rows;
    int32_t *classes;
    int64_t columns[MOST_SAMPLE_VIEWS];
    float *values[MOST_SAMPLE_VIEWS];
    corregen_matrix matrices[MOST_SAMPLE_VIEWS];
    const corregen_matrix *views[MOST_SAMPLE_VIEWS];
} samples;

samples *make_samples(int32_t view_count, int64_t rows);
samples *select_samples(const samples *set, const int64_t *rows, int64_t count);
float *sample_row(const samples *set, int32_t view, int64_t row);
/* Fills the row with NaN. */
void make_absent(samples *set, int32_t view, int64_t row);
double accuracy_of(const samples *set, const int32_t *cluster);

corregen_data *data_of(const samples *set);
/* Hands over the rows of `set` on request. */
corregen_source source_of(samples *set);
corregen_data *streamed_data_of(const corregen_source *source);
const corregen_batch *const *batches_of(const samples *set, const int64_t *rows, int64_t count);

#endif
