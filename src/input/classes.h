/* Labels as text become numbered classes. */
#ifndef INPUT_CLASSES_H
#define INPUT_CLASSES_H

#include "input/dataset.h"
#include "input/table/table.h"

/* Sets the dataset's labels. Each sample takes its own from the first joined table that has one. */
bool classes_assign(dataset *data, table *const *tables, int table_count, GError **error);

#endif
