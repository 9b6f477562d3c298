/* The hot loops. They are written once, in loops/, and compiled for each vector width. They take
 * any length and alignment, and touch nothing past the end of an array. */
#ifndef CG_KERNELS_KERNELS_H
#define CG_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

/* A run is at most this many cells or rows, so that one word has a bit for each. */
#define CG_RUN 64

static inline int cg_lowest_bit(uint64_t bits)
{
    return __builtin_ctzll(bits);
}

typedef struct cg_adam_rule {
    float first_decay;
    float second_decay;
    float step_size;         /* the rate over the first moment's bias correction */
    float second_correction; /* 1 / sqrt of the second moment's bias correction */
    float epsilon;
} cg_adam_rule;

/* Batch norm and, if there is a scale, ReLU and dropout, over rows x columns. Dropout is a hash of
 * the key and the cell, so backward repeats it without a stored mask, at any vector width. */
typedef struct cg_norm {
    int64_t rows;
    int64_t columns;
    const float *mean;
    const float *inverse_deviation;
    const float *scale; /* NULL in the output block, as is the shift */
    const float *shift;
    float dropout;
    uint64_t dropout_key;
} cg_norm;

/* Half-rounds of Sinkhorn over a run of the kernel matrix's rows. */
typedef struct cg_sweep {
    const float *kernel;
    int64_t columns;
    const float *v;
    const float *row_mass;
    const float *virtual_kernel; /* for each row */
    float virtual_v;
    float *row_sums;
    bool upwards; /* from the last row to the first */
} cg_sweep;

/* Centres are compared in panels of this many, each stored as dimensions x CG_PANEL. */
#define CG_PANEL 16

/* Some of a table's rows. */
typedef struct cg_picked_rows {
    const float *values;
    int64_t columns;
    const int32_t *picks;
    int64_t count;
} cg_picked_rows;

/* A run of rows against a mixture: a row's shares are the softmax of log prior - distance / 2. */
typedef struct cg_mixture_run {
    int64_t rows;
    int64_t components;
    const float *log_priors;
    const float *distances; /* rows x stride */
    int64_t stride;
    float *shares; /* components x CG_RUN */
} cg_mixture_run;

/* What the loss needs of a row s of similarities and its row q of the posterior. */
typedef struct cg_softmax_sums {
    float powers;   /* of exp((s - shift) * factor) */
    float mass;     /* of q */
    float weighted; /* of q s */
} cg_softmax_sums;

/* out = a b, or out += a b, where out is rows x columns. */
typedef struct cg_block_product {
    int64_t rows;
    int64_t columns;
    int64_t inner;
    const float *a;
    int64_t a_stride;
    bool a_transposed; /* stored as inner x rows */
    const float *b;
    int64_t b_stride;
    bool b_transposed; /* stored as columns x inner */
    float *out;
    int64_t out_stride;
    bool adds;
} cg_block_product;

/* Two affine maps of a row, u and v, for each component of a mixture. u is lower triangular. */
typedef struct cg_whitening {
    int64_t variates;
    int64_t lanes; /* the components, and some that are all zero */
    bool v_is_triangular;
    const float *weights; /* u then v, x coordinates x (variates, then a constant) x lanes */
} cg_whitening;

static inline int64_t cg_whitening_place(const cg_whitening *w, int64_t map, int64_t coordinate)
{
    return (map * w->variates + coordinate) * (w->variates + 1) * w->lanes;
}

/* (x - mean) * scale * gain for each column, kept within the cap. */
typedef struct cg_centering {
    const double *mean;
    const double *scale;
    double gain;
    float cap;
} cg_centering;

/* A sparse row. */
typedef struct cg_entries {
    int32_t *columns;
    double *values;
    int64_t count;
} cg_entries;

typedef struct cg_kernels {
    const char *name;

    float (*sum)(const float *x, int64_t count);
    float (*maximum)(const float *x, int64_t count);
    float (*dot)(const float *x, const float *y, int64_t count);
    float (*squared_distance)(const float *x, const float *y, int64_t count);
    /* The first index whose value is above the threshold, or count. */
    int64_t (*first_above)(const float *x, int64_t count, float threshold);
    /* A value that at least `wanted` of x reach, and seldom many more; it may be -infinity. */
    float (*top_floor)(const float *x, int64_t count, int64_t wanted);
    /* Of a run: bit i says whether x[i] is below the threshold. */
    uint64_t (*bits_below)(const float *x, int64_t count, float threshold);
    /* out = factor * x */
    void (*scale)(float *out, const float *x, float factor, int64_t count);
    /* out = a * x + b * y */
    void (*combine)(float *out, float a, const float *x, float b, const float *y, int64_t count);
    /* x = x * y * factor */
    void (*multiply)(float *x, const float *y, float factor, int64_t count);
    /* out = exp((x - shift) * factor), 0 below e^-87 and capped at e^88; returns the sum. */
    float (*exp)(float *out, const float *x, float shift, float factor, int64_t count);
    /* sums += factor * x */
    void (*accumulate)(double *sums, const float *x, double factor, int64_t count);

    /* Returns how many cells are not zero, or -1 if one is not finite. */
    int64_t (*center_row)(const cg_centering *centering, const float *x, int64_t count, float *out);
    /* out = the sum of the picked rows, each times its weight. */
    void (*mix_rows)(const cg_picked_rows *rows, const float *weights, float *out);

    void (*block_product)(const cg_block_product *product);

    void (*adam)(const cg_adam_rule *rule, float *values, const float *gradient,
                 float *first_moment, float *second_moment, int64_t count);
    /* Replaces s by its powers, as `exp` does. */
    cg_softmax_sums (*softmax_sums)(float *s, const float *q, float shift, float factor,
                                    int64_t count);
    /* Copies `row` to each row of `out`; and its gradient, the sums of the columns of x. */
    void (*repeat_row)(float *out, const float *row, int64_t rows, int64_t columns);
    void (*column_sums)(const float *x, int64_t rows, int64_t columns, float *sums);
    /* Adds noise that depends on the key and the place alone. It is a sum of four uniforms: near
     * enough to Gaussian, and far quicker. */
    void (*jitter)(float *x, int64_t count, double deviation, uint64_t key);
    /* x = max(x, 0) */
    void (*relu)(float *x, int64_t count);
    /* Zeroes the gradient where the output was not positive. */
    void (*relu_backward)(float *gradient, const float *output, int64_t count);
    /* These three work on columns begin to end - 1. The variance is the biased one. */
    void (*column_moments)(const float *x, int64_t rows, int64_t columns, int64_t begin,
                           int64_t end, float *mean, float *variance);
    void (*norm_forward)(const cg_norm *norm, int64_t begin, int64_t end, const float *x,
                         float *out);
    /* Overwrites x with its gradient, and uses `gradient` as scratch. */
    void (*norm_backward)(const cg_norm *norm, int64_t begin, int64_t end, float *x,
                          float *gradient, float *scale_gradient, float *shift_gradient);

    /* For rows begin to end - 1: row_sums = K v, and column_sums = K' (row_mass / row_sums). */
    void (*sinkhorn_sweep)(const cg_sweep *sweep, int64_t begin, int64_t end, float *column_sums);
    /* out = mass / sums, or 0 without mass; returns the smallest sum that has mass. */
    float (*sinkhorn_divide)(float *out, const float *mass, const float *sums, int64_t count);

    /* out[i * stride + c] is the squared distance of pick i to the panel's centre c, with each
     * dimension weighted by `precisions`, a panel too, unless that is NULL. */
    void (*panel_distances)(const cg_picked_rows *rows, const float *panel, const float *precisions,
                            float *out, int64_t stride);
    /* Takes `drift` from each of a run of rows; bit i says whether row i fell below upper[i]. */
    uint64_t (*loosen_bounds)(float *lower, int64_t rows, int64_t centers, const float *drift,
                              const float *upper);
    /* Fills the shares, and returns the rows' log-likelihood. */
    double (*mixture_shares)(const cg_mixture_run *run);
    /* Adds the weighted sums of (row - center) and of its square. */
    void (*weighted_moments)(const cg_picked_rows *rows, const float *weights, const float *center,
                             double *first, double *second);

    /* A row of `out` gets each component's |u|^2, and then its v: (1 + variates) x lanes. */
    void (*whiten_rows)(const cg_whitening *whitening, const float *x, int64_t rows, float *out,
                        int64_t out_stride);
    /* Of two such rows: the least over the lanes of scale * (offset + |u(a)|^2 + |v(a) - v(b)|^2).
     */
    float (*least_distance)(const float *a, const float *b, int64_t variates, int64_t lanes,
                            float offset, const float *scales);

    /* out += row * table, and table += row' * x, for a table of `width` columns. */
    void (*sparse_project)(const cg_entries *row, const double *table, int64_t width, double *out);
    void (*sparse_scatter)(const cg_entries *row, const double *x, int64_t width, double *table);
} cg_kernels;

extern const cg_kernels cg_portable_kernels; /* SSE2 on x86-64, NEON on aarch64 */
#if defined(__x86_64__)
extern const cg_kernels cg_avx2_kernels;
extern const cg_kernels cg_avx512_kernels;
#endif

#endif
