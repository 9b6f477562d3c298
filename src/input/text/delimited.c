#include "input/reader.h"

bool delimited_read(reader *self, buffer *contents, GError **error)
{
    (void)self;
    (void)contents;
    return FAIL(error, "not a .npy, .mat or Matrix Market file");
}
