/* CSV, TSV and their kin: decode, split, find the table, and read its columns. */
#ifndef INPUT_FORMATS_TEXT_DELIMITED_H
#define INPUT_FORMATS_TEXT_DELIMITED_H

#include "input/reader/reader.h"

bool delimited_read(reader *input, input_file *file, GError **error);

#endif
