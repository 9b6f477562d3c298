/* libmatio trusts the sizes in a version 5 file: it allocates what they claim, and reads a cut file
 * as a success. So they are checked before it opens the file. */
#ifndef INPUT_FORMATS_MAT_CHECK_H
#define INPUT_FORMATS_MAT_CHECK_H

#include "input/table/buffer.h"

#define MAT_HEADER_BYTES 128

/* Whether every variable holds the data that it claims. `contents` has a whole header. */
bool mat_check(const buffer *contents, GError **error);

#endif
