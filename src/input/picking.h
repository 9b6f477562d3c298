/* Which of the files' tables are the views, in which order and with which columns. */
#ifndef INPUT_PICKING_H
#define INPUT_PICKING_H

#include "input/reader/reader.h"

bool pick_views(const reader *input, GPtrArray *picked, GError **error);

/* Returns the first table whose labels count, and adds it to `picked` if it is not among them.
 * Later lists of labels with ids are added too, as they may know other samples. */
const table *pick_labels(const reader *input, GPtrArray *picked);

/* Gives the views the order of a fit, and each the fit's columns in their order. */
bool pick_as_fitted(GPtrArray *views, const corregen_names *fitted, GPtrArray *warnings,
                    GError **error);

#endif
