/* The Matrix Market exchange format: a banner, comments, a line of sizes and the entries. The C
 * libraries that read it are sparse solvers, such as CHOLMOD, too heavy to link for this alone. */
#ifndef INPUT_FORMATS_MATRIX_MARKET_H
#define INPUT_FORMATS_MATRIX_MARKET_H

#include "input/reader/reader.h"

extern const file_format matrix_market_format;

/* Reads the rest of an open file as a table's matrix. */
bool matrix_market_parse(input_file *file, bool transpose, table *result, GError **error);

#endif
