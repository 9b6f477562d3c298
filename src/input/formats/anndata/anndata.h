/* AnnData's .h5ad, and MuData's .h5mu, which holds an AnnData for each modality. */
#ifndef INPUT_FORMATS_ANNDATA_ANNDATA_H
#define INPUT_FORMATS_ANNDATA_ANNDATA_H

#include "input/reader/reader.h"

extern const file_format anndata_format;
extern const file_format mudata_format;

#endif
