#include "files/npy.h"

#include <glib.h>
#include <inttypes.h>

void write_npy_header(FILE *stream, int64_t rows, int64_t columns)
{
    /* Version 1.0, then the length of the text, which is padded so that values start at 128. */
    enum {
        TEXT_BYTES = 118
    };
    static const unsigned char start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT_BYTES, 0};
    g_autofree char *text = g_strdup_printf(
        "{'descr': '%cf4', 'fortran_order': False, 'shape': (%" PRId64 ", %" PRId64 "), }",
        G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>', rows, columns);
    fwrite(start, 1, sizeof start, stream);
    fprintf(stream, "%-*s\n", TEXT_BYTES - 1, text);
}
