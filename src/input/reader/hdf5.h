/* Finding one's way in an HDF5 file. Every call takes a handle that failed to open. */
#ifndef INPUT_READER_HDF5_H
#define INPUT_READER_HDF5_H

#include "input/reader/file.h"

#include <hdf5.h>

typedef hid_t handle;

void hdf5_close(handle id);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(handle, hdf5_close, H5I_INVALID_HID)

bool hdf5_has_signature(const input_file *file);

/* The root group, or a negative handle and an error. */
handle hdf5_open(const input_file *file, GError **error);

/* False also for a file that is not HDF5, or cannot be opened. */
bool hdf5_file_has(const input_file *file, const char *path);

bool hdf5_has(handle group, const char *path);
bool hdf5_is_group(handle object);

/* A negative handle, and an error that names the member, if it cannot be opened. */
handle hdf5_member(handle group, const char *path, GError **error);

/* The members of the group at `path`: first those that its attribute `order` lists, if that is not
 * NULL, and then the rest by name. Free with g_strfreev. */
GStrv hdf5_members(handle group, const char *path, const char *order);

bool hdf5_has_attribute(handle object, const char *name);

/* False unless the attribute holds just `count` numbers. */
bool hdf5_attribute_numbers(handle object, const char *name, int64_t *numbers, int64_t count);

/* The strings of an attribute, or its first one. Empty if it has none. Free each. */
GStrv hdf5_attribute_texts(handle object, const char *name);
char *hdf5_attribute_text(handle object, const char *name);

/* Copies `count` strings that were read as `type`, of a fixed or a variable length, and frees those
 * that the library allocated. */
GStrv hdf5_take_texts(handle type, handle space, void *values, int64_t count);

#endif
