/* The input's columns and a model's, tied by their names. */
#ifndef RUN_COLUMNS_H
#define RUN_COLUMNS_H

#include "input/dataset.h"
#include "run/library.h"

bool columns_store_names(corregen_model *model, const dataset *input, GError **error);

/* Gives each view the model's columns in the model's order, or says why it cannot. What was assumed
 * or left out joins the input's warnings. */
bool columns_align(dataset *input, const corregen_model *model, GError **error);

#endif
