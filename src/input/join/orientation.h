/* Tables of genes by cells, which name their samples in the header. */
#ifndef INPUT_JOIN_ORIENTATION_H
#define INPUT_JOIN_ORIENTATION_H

#include "input/table/table.h"

/* Where a view shares no id with the others however they are spelled, but the headers supply the
 * shared names, transposes those tables and warns of it. */
bool orient_views(table *const *views, int count, GPtrArray *warnings, GError **error);

/* Whether both are tables of text with headers that mostly agree, be it by chance. */
bool headers_agree(const table *one, const table *other);

#endif
