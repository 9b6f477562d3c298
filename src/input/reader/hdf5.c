#include "input/reader/hdf5.h"

#include "input/reader/hdf5_lzf.h"

#include <string.h>

enum {
    LEAST_USER_BLOCK = 512,
    MAX_ATTRIBUTE_BYTES = 1 << 26
};

static const char SIGNATURE[] = "\211HDF\r\n\32\n";

void hdf5_close(handle id)
{
    H5Idec_ref(id);
}

/* ---- Files ---------------------------------------------------------------------------------- */

/* MATLAB and MuData put a block of their own before it. */
bool hdf5_has_signature(const input_file *file)
{
    size_t length = strlen(SIGNATURE);
    for (size_t at = 0; at + length <= file->bytes.size; at = MAX(2 * at, LEAST_USER_BLOCK))
        if (memcmp(file->bytes.data + at, SIGNATURE, length) == 0)
            return true;
    return false;
}

handle hdf5_open(const input_file *file, GError **error)
{
    if (!file_check_plain(file, "an HDF5 file", error))
        return H5I_INVALID_HID;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hdf5_register_lzf();
    /* Network file systems may have no locks, and a notebook may hold the file open. */
    g_auto(handle) access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    g_auto(handle) opened = H5Fopen(file->path, H5F_ACC_RDONLY, access);
    handle root = H5Oopen(opened, "/", H5P_DEFAULT);
    if (root < 0)
        error_set(error, TOOL_ERROR_FAILED,
                  "the file is truncated, damaged or still being written");
    return root;
}

bool hdf5_file_has(const input_file *file, const char *path)
{
    g_auto(handle) root = hdf5_has_signature(file) ? hdf5_open(file, NULL) : H5I_INVALID_HID;
    return root >= 0 && hdf5_has(root, path);
}

/* ---- Groups --------------------------------------------------------------------------------- */

bool hdf5_has(handle group, const char *path)
{
    return H5Lexists(group, path, H5P_DEFAULT) > 0;
}

bool hdf5_is_group(handle object)
{
    return H5Iget_type(object) == H5I_GROUP;
}

static herr_t look_for_version(unsigned depth, const H5E_error2_t *fault, void *found)
{
    (void)depth;
    *(bool *)found |= fault->desc && strstr(fault->desc, "bad") && strstr(fault->desc, "version");
    return 0;
}

/* Right after the call that failed. */
static bool failed_on_newer_version(void)
{
    bool found = false;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, look_for_version, &found);
    return found;
}

/* NULL unless the member is a link into another file. Free with g_free. */
static char *linked_file(handle group, const char *path)
{
    H5L_info_t link;
    if (H5Lget_info(group, path, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL)
        return NULL;
    g_autofree void *value = g_malloc0(link.u.val_size + 1);
    const char *file = "";
    if (H5Lget_val(group, path, value, link.u.val_size, H5P_DEFAULT) >= 0)
        H5Lunpack_elink_val(value, link.u.val_size, NULL, &file, NULL);
    return g_strdup(file);
}

static bool explain_member(handle group, const char *path, GError **error)
{
    if (failed_on_newer_version())
        return FAIL(
            error,
            "%s was written by a newer HDF5 than %d.%d, which this tool has; write the file "
            "again without libver=\"latest\"",
            path, H5_VERS_MAJOR, H5_VERS_MINOR);
    g_autofree char *file = linked_file(group, path);
    if (file)
        return FAIL(error,
                    "%s is an external link into %.200s, where it cannot be found; put that file "
                    "beside this one",
                    path, file);
    return FAIL(error, "%s is %s", path, hdf5_has(group, path) ? "damaged" : "missing");
}

handle hdf5_member(handle group, const char *path, GError **error)
{
    handle member = H5Oopen(group, path, H5P_DEFAULT);
    if (member < 0)
        explain_member(group, path, error);
    return member;
}

typedef struct listing {
    GStrvBuilder *names;
    GHashTable *seen;
} listing;

static herr_t list_member(handle group, const char *name, const H5L_info_t *link, void *user)
{
    (void)link;
    listing *list = user;
    if (hdf5_has(group, name) && g_hash_table_add(list->seen, g_strdup(name)))
        g_strv_builder_add(list->names, name);
    return 0;
}

GStrv hdf5_members(handle group, const char *path, const char *order)
{
    g_auto(handle) parent = H5Gopen2(group, path, H5P_DEFAULT);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    listing list = {names, seen};
    g_auto(GStrv) first = order ? hdf5_attribute_texts(parent, order) : NULL;
    for (char **name = first; name && *name; name++)
        list_member(parent, *name, NULL, &list);
    H5Literate(parent, H5_INDEX_NAME, H5_ITER_INC, NULL, list_member, &list);
    return g_strv_builder_end(names);
}

/* ---- Attributes ----------------------------------------------------------------------------- */

bool hdf5_has_attribute(handle object, const char *name)
{
    return H5Aexists(object, name) > 0;
}

bool hdf5_attribute_numbers(handle object, const char *name, int64_t *numbers, int64_t count)
{
    g_auto(handle) attribute = H5Aopen(object, name, H5P_DEFAULT);
    g_auto(handle) space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space) == count &&
           H5Aread(attribute, H5T_NATIVE_INT64, numbers) >= 0;
}

/* MATLAB writes the names of a struct's fields as sequences of single characters. */
static bool is_character_sequence(handle type)
{
    g_auto(handle) base = H5Tget_class(type) == H5T_VLEN ? H5Tget_super(type) : H5I_INVALID_HID;
    return H5Tget_class(base) == H5T_STRING && H5Tget_size(base) == 1;
}

GStrv hdf5_take_texts(handle type, handle space, void *values, int64_t count)
{
    bool is_sequence = is_character_sequence(type);
    bool is_variable = H5Tis_variable_str(type) > 0;
    bool is_padded = !is_sequence && !is_variable && H5Tget_strpad(type) == H5T_STR_SPACEPAD;
    size_t size = H5Tget_size(type);
    GStrv texts = g_new0(char *, count + 1);
    for (int64_t i = 0; i < count; i++) {
        if (is_sequence)
            texts[i] = g_strndup(((hvl_t *)values)[i].p, ((hvl_t *)values)[i].len);
        else if (is_variable)
            texts[i] = g_strdup(((char **)values)[i]);
        else
            texts[i] = g_strndup((char *)values + (size_t)i * size, size);
        if (!texts[i])
            texts[i] = g_strdup("");
        if (is_padded)
            g_strchomp(texts[i]);
    }
    if (count > 0 && (is_sequence || is_variable))
        H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
    return texts;
}

GStrv hdf5_attribute_texts(handle object, const char *name)
{
    g_auto(handle) attribute = H5Aopen(object, name, H5P_DEFAULT);
    g_auto(handle) type = H5Aget_type(attribute);
    g_auto(handle) space = H5Aget_space(attribute);
    int64_t count = H5Sget_simple_extent_npoints(space);
    bool is_text = H5Tget_class(type) == H5T_STRING || is_character_sequence(type);
    bool fits = count > 0 && (double)count * (double)H5Tget_size(type) <= MAX_ATTRIBUTE_BYTES;
    g_autofree void *values = is_text && fits ? allocate(count, H5Tget_size(type), NULL) : NULL;
    bool was_read = values && H5Aread(attribute, type, values) >= 0;
    return hdf5_take_texts(type, space, values, was_read ? count : 0);
}

char *hdf5_attribute_text(handle object, const char *name)
{
    g_auto(GStrv) texts = hdf5_attribute_texts(object, name);
    return g_strdup(texts[0] ? texts[0] : "");
}
