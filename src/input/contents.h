/* A file's bytes, unpacked if it is gzipped, and the format that they are in. */
#ifndef INPUT_CONTENTS_H
#define INPUT_CONTENTS_H

#include "input/buffer.h"

#define MAX_LINE_MIB 64

#define MAT_HEADER_BYTES 128

typedef enum file_format {
    FORMAT_DELIMITED,
    FORMAT_MATRIX_MARKET,
    FORMAT_NPY,
    FORMAT_MAT_5,
    FORMAT_MAT_73 /* only its first bytes are read */
} file_format;

/* A NUL follows the bytes. They are read and not mapped, so that rewriting the file cannot harm a
 * run. */
bool contents_read(const char *path, buffer *contents, file_format *format, GError **error);

#endif
