/* The method's formulas, written naively and apart from the library, to hold it against. Rows are
 * paired in order, and need not have unit length. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include <corregen.h>

typedef struct embeddings {
    const float *queries;
    const float *keys;
    int64_t rows;
    int64_t dimensions;
} embeddings;

/* The mean over rows of -log softmax(cosines / temperature) at the row's own pair. */
double reference_info_nce(embeddings pairs, double temperature);
/* -(1/N^2) sum of Q log(softmax over each row) */
double reference_row_loss(embeddings pairs, const float *q, double temperature);
/* I/2 + G^5/2 */
float *reference_divide(embeddings pairs);
/* 1 - cosine */
float *reference_cost(embeddings pairs);
float *identity_matrix(int64_t rows);

/* Asserts that `gradient` is the derivative of `loss` by `values`, which it nudges and restores. */
void assert_gradient(const char *name, float *values, const float *gradient, int64_t count,
                     double (*loss)(void *context), void *context);

#endif
