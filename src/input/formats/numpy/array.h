/* An array in NumPy's .npy format, versions 1 to 3: a signature, a Python dictionary and the
 * elements. */
#ifndef INPUT_FORMATS_NUMPY_ARRAY_H
#define INPUT_FORMATS_NUMPY_ARRAY_H

#include "input/table/dense.h"

#define NPY_SIGNATURE "\223NUMPY"
#define NPY_MAX_RANK  3

typedef struct npy_array {
    element_type type;    /* its kind may also be 'U' or 'S', for text */
    const char *elements; /* in the bytes that were parsed */
    int rank;
    int64_t sizes[NPY_MAX_RANK]; /* 1 beyond the rank */
    int64_t count;
    bool column_major;
} npy_array;

/* The elements may be used once both have passed. */
bool npy_parse_header(const buffer *contents, npy_array *array, GError **error);
bool npy_check_length(const buffer *contents, const npy_array *array, GError **error);

bool npy_is_text(element_type type);

/* The number at these places of the first three dimensions. */
double npy_number(const npy_array *array, int64_t i, int64_t j, int64_t k);

/* Each element, of any type, as text; or NULL and an error. Free with g_strfreev. */
GStrv npy_texts(const npy_array *array, GError **error);

/* Refuses text, and more than two dimensions. */
bool npy_check_view(const npy_array *array, GError **error);

/* Takes the bytes in which the elements lie. A vector is one column, also if `transpose`. */
bool npy_fill_view(const npy_array *array, buffer *contents, bool transpose, table *view,
                   GError **error);
bool npy_fill_labels(const npy_array *array, table *labels, GError **error);

#endif
