#include "input/formats/numpy/archive.h"

#include <zip.h>

static const char EXTENSION[] = ".npy";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static void free_member(npz_member *member)
{
    g_free(member->name);
    buffer_clear(&member->bytes);
    g_free(member);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(npz_member, free_member)

static bool unpack(zip_t *archive, const zip_stat_t *entry, size_t file_size, buffer *bytes,
                   GError **error)
{
    if (entry->size / MAX_DEFLATE_RATIO > MIN(entry->comp_size, file_size))
        return FAIL(error, "it claims more bytes than the file holds");
    g_autoptr(zip_file_t) stream = zip_fopen_index(archive, entry->index, 0);
    if (!stream)
        return FAIL(error, "it cannot be unpacked: %s", zip_strerror(archive));
    if (!buffer_reserve(bytes, entry->size + 1, error))
        return false;
    /* The checksum is compared by the read that meets the end. */
    char beyond = 0;
    if (zip_fread(stream, bytes->data, entry->size) != (zip_int64_t)entry->size ||
        zip_fread(stream, &beyond, 1) != 0)
        return FAIL(error, "it is damaged: its length or its checksum is wrong");
    bytes->size = entry->size;
    bytes->data[bytes->size] = '\0';
    return g_str_has_prefix(bytes->data, NPY_SIGNATURE) ||
           FAIL(error, "it lacks NumPy's signature");
}

static bool add_member(reader *input, zip_t *archive, const zip_stat_t *entry, size_t file_size,
                       GPtrArray *members, GError **error)
{
    g_autoptr(npz_member) member = g_new0(npz_member, 1);
    member->name = g_strndup(entry->name, strlen(entry->name) - strlen(EXTENSION));
    if (!unpack(archive, entry, file_size, &member->bytes, error))
        return false;
    g_autoptr(GError) reason = NULL;
    if (!npy_parse_header(&member->bytes, &member->array, &reason)) {
        reader_warn(input, "%s was ignored: %s", member->name, reason->message);
        return true;
    }
    if (!npy_check_length(&member->bytes, &member->array, error))
        return false;
    g_ptr_array_add(members, g_steal_pointer(&member));
    return true;
}

static bool add_members(reader *input, const input_file *file, GPtrArray *members, GError **error)
{
    if (!file_check_plain(file, "a zip archive", error))
        return false;
    g_autoptr(zip_t) archive = zip_open(file->path, ZIP_RDONLY, NULL);
    if (!archive)
        return FAIL(error, "the zip archive is truncated or damaged");
    bool has_arrays = false;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        zip_stat_t entry;
        if (zip_stat_index(archive, (zip_uint64_t)i, 0, &entry) != 0)
            return FAIL(error, "the zip archive is damaged: %s", zip_strerror(archive));
        if (g_str_has_suffix(entry.name, "/data.pkl"))
            return FAIL(error,
                        "this is PyTorch's .pt; save each view with numpy.save(path, "
                        "tensor.float().numpy()), or give the tensors to the Python package");
        if (!g_str_has_suffix(entry.name, EXTENSION))
            continue;
        has_arrays = true;
        if (!add_member(input, archive, &entry, file->plain_size, members, error))
            return FAIL_WITHIN(error, entry.name);
    }
    if (!has_arrays)
        return FAIL(error, "this is a zip archive without NumPy's arrays, such as .xlsx; unpack "
                           "it, or save each view as CSV");
    return members->len > 0 || FAIL(error, "it holds no plain array; save each with astype(float)");
}

GPtrArray *npz_load(reader *input, const input_file *file, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)free_member);
    return add_members(input, file, members, error) ? g_steal_pointer(&members) : NULL;
}

npz_member *npz_find(const GPtrArray *members, const char *name)
{
    for (guint i = 0; i < members->len; i++)
        if (g_str_equal(((npz_member *)members->pdata[i])->name, name))
            return members->pdata[i];
    return NULL;
}
