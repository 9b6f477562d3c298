/* The real number types of binary files. */
#ifndef INPUT_TABLE_ELEMENTS_H
#define INPUT_TABLE_ELEMENTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct element_type {
    char kind;    /* as in NumPy: 'f', 'i', 'u' or 'b' */
    size_t size;  /* in bytes */
    bool swapped; /* not in this machine's byte order */
} element_type;

#define FLOAT32_ELEMENTS ((element_type){'f', sizeof(float), false})
#define FLOAT64_ELEMENTS ((element_type){'f', sizeof(double), false})

bool element_is_real(element_type type);

/* Whether float32 holds each value of the type exactly. */
bool element_fits_float(element_type type);

/* `elements` need not be aligned. */
double element_at(element_type type, const void *elements, size_t index);

#define ELEMENT_TEXT_BYTES 40

/* Writes a number into `text`, and returns that. An integer keeps every digit, which a double may
 * not, and NaN is empty. */
char *element_text(element_type type, const void *elements, size_t index,
                   char text[ELEMENT_TEXT_BYTES]);

#endif
