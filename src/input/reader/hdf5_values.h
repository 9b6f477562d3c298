/* The values of HDF5's datasets. Each call gives NULL or false, and an error, where it fails. */
#ifndef INPUT_READER_HDF5_VALUES_H
#define INPUT_READER_HDF5_VALUES_H

#include "input/reader/hdf5.h"
#include "input/table/dense.h"
#include "input/table/sparse.h"

/* As it is stored. Its kind is 0 unless it holds real numbers or h5py's booleans. */
element_type hdf5_stored_type(handle dataset);

/* All the values, converted to `type`, after a check that the file can hold that many. */
void *hdf5_read(handle dataset, handle type, int64_t *count, GError **error);

/* The same of a group's member, which errors name. */
void *hdf5_read_member(handle group, const char *path, handle type, int64_t *count, GError **error);

/* A member's strings, or its numbers as text. Free with g_strfreev. */
GStrv hdf5_read_texts(handle group, const char *path, GError **error);

/* A dataset of one or two dimensions becomes the table's matrix. */
bool hdf5_read_dense(handle dataset, table *view, GError **error);

/* Fills the array, whose shape and order are set, from the members data, indices and indptr. */
bool hdf5_read_sparse(handle group, sparse_array *array, GError **error);

#endif
