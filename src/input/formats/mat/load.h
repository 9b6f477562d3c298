/* Loading the variables of a .mat file. */
#ifndef INPUT_FORMATS_MAT_LOAD_H
#define INPUT_FORMATS_MAT_LOAD_H

#include "input/formats/mat/variables.h"
#include "input/reader/file.h"

/* Through libmatio, which is shown only the variables that mat_check has passed. */
bool mat_load_version_5(mat_file *variables, input_file *file, GError **error);

/* Through libhdf5. libmatio finds no variables in the files that h5py writes, follows references
 * without end, and allocates whatever a file claims. */
bool mat_load_version_73(mat_file *variables, const input_file *file, GError **error);

#endif
