/* Tables of genes by cells, which name their samples in the header. */
#ifndef INPUT_JOIN_ORIENTATION_H
#define INPUT_JOIN_ORIENTATION_H

#include "input/table/table.h"

/* Where a view shares no id with the others however they are spelled, but the headers supply the
 * shared names, transposes those tables and warns of it. It does not where the rows could as well
 * be the samples under other names, and the join then refuses them. */
bool orient_views(table *const *views, int count, GPtrArray *warnings, GError **error);

/* Whether two tables of text share most of their headers, be it by chance, but not of their ids. */
bool may_have_samples_in_columns(const table *one, const table *other);

#endif
