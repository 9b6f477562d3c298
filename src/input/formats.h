/* The table of formats. Each is a file or a folder under formats/. */
#ifndef INPUT_FORMATS_H
#define INPUT_FORMATS_H

#include "input/reader/reader.h"

/* Adds the tables of a file in any format. Errors start with the path. */
bool read_any_format(reader *input, const char *path, GError **error);

#endif
