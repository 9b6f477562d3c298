/* The arrays of an .npz file, unpacked through libzip. */
#ifndef INPUT_FORMATS_NUMPY_ARCHIVE_H
#define INPUT_FORMATS_NUMPY_ARCHIVE_H

#include "input/formats/numpy/array.h"
#include "input/reader/reader.h"

typedef struct npz_member {
    char *name; /* without ".npy" */
    buffer bytes;
    npy_array array;
} npz_member;

/* Of npz_member, in the file's order, or NULL and an error. An array of a type or a rank that has
 * no use here is left out with a warning. */
GPtrArray *npz_load(reader *input, const input_file *file, GError **error);

/* NULL if there is none of this name. */
npz_member *npz_find(const GPtrArray *members, const char *name);

#endif
