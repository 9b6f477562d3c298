/* AnnData's data frames: obs, var and some entries of obsm. Free each list with g_strfreev. */
#ifndef INPUT_FORMATS_ANNDATA_FRAME_H
#define INPUT_FORMATS_ANNDATA_FRAME_H

#include "input/formats/anndata/element.h"
#include "input/reader/hdf5_values.h"

/* The group at `path`, or a negative handle and an error. */
handle frame_open(handle anndata, const char *path, GError **error);

/* A column of any type as text, which is empty where a value is missing; or NULL and an error. The
 * name NULL gives the index. */
GStrv frame_read_texts(handle frame, const char *name, GError **error);

/* A frame of numbers becomes the table's matrix, with the names of its columns. */
bool frame_read_matrix(handle frame, table *view, GError **error);

#endif
