/* A table's labels, which are text whatever the file held. */
#ifndef INPUT_TABLE_LABELS_H
#define INPUT_TABLE_LABELS_H

#include "input/table/elements.h"
#include "input/table/table.h"

/* Starts a labels array for `rows` rows, none of which has a label yet. */
bool table_start_labels(table *self, int64_t rows, GError **error);
bool table_set_label(table *self, int64_t row, const char *text, GError **error);
void table_set_numeric_label(table *self, int64_t row, double value);
void table_set_element_label(table *self, int64_t row, element_type type, const void *elements,
                             size_t index);

/* What was read as labels names the batches. */
void table_take_labels_as_batches(table *self);

bool check_label_shape(int64_t rows, int64_t columns, GError **error);

/* Turns a table of one row or one column of numbers into labels alone. */
bool table_convert_to_labels(table *self, GError **error);

/* Whether they could be classes, and not measurements, row numbers or names. */
bool labels_look_like_classes(const table *labels);

#endif
