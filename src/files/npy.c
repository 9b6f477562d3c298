#include "files/npy.h"

#include <glib.h>
#include <inttypes.h>

void write_npy_header(FILE *stream, element_type type, int64_t rows, int64_t columns)
{
    /* Version 1.0, then the length of the text, which is padded so that values start at 128. */
    enum {
        TEXT_BYTES = 118
    };
    static const unsigned char start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT_BYTES, 0};
    g_autofree char *width = columns > 0 ? g_strdup_printf(" %" PRId64, columns) : g_strdup("");
    g_autofree char *text =
        g_strdup_printf("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%" PRId64 ",%s), }",
                        type.size == 1                                      ? '|'
                        : (G_BYTE_ORDER == G_LITTLE_ENDIAN) != type.swapped ? '<'
                                                                            : '>',
                        type.kind, type.size, rows, width);
    fwrite(start, 1, sizeof start, stream);
    fprintf(stream, "%-*s\n", TEXT_BYTES - 1, text);
}
