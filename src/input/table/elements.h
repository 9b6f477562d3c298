/* The real number types of binary files. */
#ifndef INPUT_TABLE_ELEMENTS_H
#define INPUT_TABLE_ELEMENTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct element_type {
    char kind;    /* as in NumPy: 'f', 'i', 'u' or 'b'; or BFLOAT */
    size_t size;  /* in bytes */
    bool swapped; /* not in this machine's byte order */
} element_type;

#define BFLOAT 'B'

#define FLOAT32_ELEMENTS ((element_type){'f', sizeof(float), false})
#define FLOAT64_ELEMENTS ((element_type){'f', sizeof(double), false})

bool element_is_real(element_type type);

/* Whether float32 holds each value of the type exactly. */
bool element_fits_float(element_type type);

/* `elements` need not be aligned. */
double element_at(element_type type, const void *elements, size_t index);

/* Of a type that fits float32. `elements` need not be aligned. */
void elements_to_floats(element_type type, const void *elements, size_t count, float *floats);

/* Fills `bytes` with a NaN; false if the type has none. */
bool element_set_nan(element_type type, void *bytes);

#define ELEMENT_TEXT_BYTES 40

/* Writes a number into `text`, and returns that. An integer keeps every digit, which a double may
 * not, and NaN is empty. */
char *element_text(element_type type, const void *elements, size_t index,
                   char text[ELEMENT_TEXT_BYTES]);

#endif
