/* Reading every file that a command names into tables. */
#ifndef INPUT_READING_H
#define INPUT_READING_H

#include "input/reader/reader.h"

/* `paths` are the views', and end in NULL. The options name the other files. */
bool read_all(reader *input, const char *const *paths, GError **error);

#endif
