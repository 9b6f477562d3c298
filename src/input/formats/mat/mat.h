/* MATLAB's .mat, versions 5 to 7.3. */
#ifndef INPUT_FORMATS_MAT_MAT_H
#define INPUT_FORMATS_MAT_MAT_H

#include "input/reader/reader.h"

extern const file_format mat_format;

#endif
