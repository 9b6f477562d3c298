/* The embedding in its file. Which rows the report wants is known only after the pairs are judged,
 * and the whole may not fit in memory. */
#ifndef REPORT_EMBEDDING_H
#define REPORT_EMBEDDING_H

#include "support/error.h"

#include <stdint.h>
#include <stdio.h>

typedef struct stored_embedding {
    int64_t columns; /* 0 until it is attached */
    int descriptor;
    int64_t start;
    const float *values; /* in place of the file, or NULL */
} stored_embedding;

/* Row 0 is the next thing to be written to `stream`. Rows can be read once that is closed. */
void stored_embedding_attach(stored_embedding *embedding, FILE *stream, int64_t columns);
void stored_embedding_clear(stored_embedding *embedding);

/* Returns count x columns values, or NULL. Free with g_free. */
float *stored_embedding_read(const stored_embedding *embedding, const int64_t *rows, int64_t count,
                             GError **error);

#endif
