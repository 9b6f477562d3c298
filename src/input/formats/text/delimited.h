/* CSV, TSV and their kin: decode, split, find the table, and read its columns. */
#ifndef INPUT_FORMATS_TEXT_DELIMITED_H
#define INPUT_FORMATS_TEXT_DELIMITED_H

#include "input/formats/text/grid.h"
#include "input/reader/reader.h"

bool delimited_read(reader *input, input_file *file, GError **error);

/* The bare cells of a file whose first line has no commas within its cells. `cells` starts from
 * zeros. */
bool delimited_read_cells(const char *path, grid *cells, GError **error);

#endif
