/* libmatio trusts the sizes in a version 5 file: it allocates what they claim, and reads a cut file
 * as a success. So they are checked before it opens the file. */
#ifndef INPUT_FORMATS_MAT_CHECK_H
#define INPUT_FORMATS_MAT_CHECK_H

#include "input/table/buffer.h"

#define MAT_HEADER_BYTES 128

/* Whether the variables hold the data that they claim. `contents` has a whole header.
 *
 * Two faults of real writers are mended, and `mended`, which otherwise stays empty, then gets the
 * file that libmatio should see. A packed variable that lacks only the end of its stream is
 * unpacked. A faulty one that is no plain matrix, as some masks and text from Octave are, is left
 * out, and its name is added to `skipped`. */
bool mat_check(const buffer *contents, buffer *mended, GPtrArray *skipped, GError **error);

#endif
