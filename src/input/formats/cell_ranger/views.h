/* What both of Cell Ranger's forms end in: a view for each feature type. */
#ifndef INPUT_FORMATS_CELL_RANGER_VIEWS_H
#define INPUT_FORMATS_CELL_RANGER_VIEWS_H

#include "input/reader/reader.h"

/* `counts` has a row for each barcode, and the names of its features. `types` has the type of each
 * feature, or is NULL where all are genes, as before version 3. */
bool cell_ranger_add_views(reader *input, const table *counts, char *const *types, GError **error);

#endif
