/* The names of a table's rows and columns, from lists that end in NULL. */
#ifndef INPUT_TABLE_HEADINGS_H
#define INPUT_TABLE_HEADINGS_H

#include "input/table/table.h"

/* Each refuses a list of another length than the matrix has. */
bool table_set_ids(table *self, char *const *ids, GError **error);
bool table_set_features(table *self, char *const *names, GError **error);

/* Refuses an id that is empty or comes twice. */
bool table_check_ids(const table *self, GError **error);

#endif
