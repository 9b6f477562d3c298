/* The feature-barcode matrices of 10x Genomics' Cell Ranger, as a folder and as HDF5. */
#ifndef INPUT_FORMATS_CELL_RANGER_CELL_RANGER_H
#define INPUT_FORMATS_CELL_RANGER_CELL_RANGER_H

#include "input/reader/reader.h"

extern const file_format cell_ranger_folder_format;
extern const file_format cell_ranger_h5_format;

#endif
