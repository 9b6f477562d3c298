/* What a table's NaN mean. */
#ifndef INPUT_TABLE_MISSING_H
#define INPUT_TABLE_MISSING_H

#include "input/table/table.h"

/* Marks the rows that are all NaN as absent, besides those already marked, and counts the other
 * NaN in `matrix.missing_cells`. Refuses a cell that float32 cannot hold. */
bool table_find_missing(table *self, GError **error);

#endif
