/* The forms in which .mat files hold labels. */
#ifndef INPUT_FORMATS_MAT_LABELS_H
#define INPUT_FORMATS_MAT_LABELS_H

#include "input/formats/mat/variables.h"

/* The variable as a table of labels, named as it is, or NULL if it has no such form: a vector, rows
 * of text, a cell of words or of numbers, a cell with a vector for each view, or, under a name that
 * suggests labels, a one-hot matrix. */
table *mat_labels(const mat_variable *variable);

#endif
