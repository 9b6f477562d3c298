/* Decides which variables of a .mat file are the views and the labels. Each group of matrices that
 * shares a size is a reading of the file, with that size as its sample count; the best one wins. */
#ifndef INPUT_FORMATS_MAT_CHOICE_H
#define INPUT_FORMATS_MAT_CHOICE_H

#include "input/formats/mat/variables.h"
#include "input/reader/reader.h"

/* Adds a table for each view, and one for the labels. */
bool mat_choose_tables(reader *input, const mat_file *file, GError **error);

#endif
