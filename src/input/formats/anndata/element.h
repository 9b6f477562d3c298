/* The elements of an AnnData, each of which states its encoding. A mapping or a frame has its
 * members under their names, or, from anndata 0.14 on, may number them and list the names apart. */
#ifndef INPUT_FORMATS_ANNDATA_ELEMENT_H
#define INPUT_FORMATS_ANNDATA_ELEMENT_H

#include "input/reader/hdf5.h"

/* As hdf5_member, but it refuses an encoding-version that is not known. */
handle element_open(handle group, const char *path, GError **error);

bool element_is(handle element, const char *encoding);

/* The names in a mapping or of a frame's columns, without its index. Free with g_strfreev. */
GStrv element_names(handle element);

/* Where the member of that name lies, or the index of a frame for NULL. Free with g_free. */
char *element_place(handle element, const char *name);

/* The name of a frame's index. Free with g_free. */
char *element_index_name(handle frame);

#endif
