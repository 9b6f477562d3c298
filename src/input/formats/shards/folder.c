/* A folder of shards is one view, in the natural order of their names. */
#include "input/formats/numpy/array.h"
#include "input/formats/shards/shard_formats.h"
#include "input/table/labels.h"

#include <inttypes.h>

enum {
    MOST_HELD_CELLS = 1 << 24 /* a smaller view is quicker in memory */
};

static bool is_npy_name(const char *name)
{
    return g_str_has_suffix(name, ".npy");
}

static bool is_shard_name(const char *name)
{
    return *name != '.' && (is_npy_name(name) || g_str_has_suffix(name, ".safetensors"));
}

static int in_natural_order(const void *left, const void *right)
{
    g_autofree char *a = g_utf8_make_valid(*(char *const *)left, -1);
    g_autofree char *b = g_utf8_make_valid(*(char *const *)right, -1);
    g_autofree char *a_key = g_utf8_collate_key_for_filename(a, -1);
    g_autofree char *b_key = g_utf8_collate_key_for_filename(b, -1);
    return strcmp(a_key, b_key);
}

static GPtrArray *list_shards(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        /* Cell Ranger's folder may have gained an array. */
        if (strstr(name, "matrix.mtx")) {
            g_ptr_array_set_size(names, 0);
            break;
        }
        if (is_shard_name(name))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, in_natural_order);
    return names;
}

/* The name without its digits, which the shards of one array share. */
static char *stem_of(const char *name)
{
    g_auto(GStrv) parts = g_strsplit_set(name, G_CSET_DIGITS, -1);
    return g_strjoinv("", parts);
}

static bool differ_in_number(const char *one, const char *other)
{
    g_autofree char *stem = stem_of(one);
    g_autofree char *other_stem = stem_of(other);
    return g_str_equal(stem, other_stem);
}

static bool holds_shards(const input_file *file)
{
    g_autoptr(GPtrArray) names = file->is_folder ? list_shards(file->path) : NULL;
    return names && names->len > 0;
}

bool add_npy_shard(shard_set *set, const input_file *file, GError **error)
{
    npy_array array;
    if (!file_starts_with(file, NPY_SIGNATURE))
        return FAIL(error, "not a .npy file: it lacks NumPy's signature");
    if (!file_check_plain(file, "a shard", error) ||
        !npy_parse_header(&file->bytes, &array, error) ||
        !npy_check_length(&(buffer){file->bytes.data, file->plain_size, 0}, &array, error) ||
        !npy_check_view(&array, error))
        return false;
    return shards_add(set,
                      (shard){(char *)file->path, NULL, true, array.type, array.rank,
                              array.column_major, array.elements - file->bytes.data, array.sizes[0],
                              .columns = array.sizes[1]},
                      error);
}

bool add_sharded_view(reader *input, shard_set *set, const char *part, const char *format,
                      GError **error)
{
    table *view = reader_add_table(input, part, format);
    view->shards = set;
    view->matrix = corregen_matrix_of(NULL, set->rows, set->columns);
    view->matrix.type = set->type;
    if (input->options->transpose && !input->wants_labels)
        return FAIL(error, "--transpose does not apply to shards or .safetensors");
    if (!check_shape(set->rows, set->columns, error))
        return false;
    if (input->wants_labels)
        return table_hold_in_memory(view, error) && table_convert_to_labels(view, error);
    return set->rows * set->columns > MOST_HELD_CELLS || table_hold_in_memory(view, error);
}

static bool add_member(shard_set *set, const char *folder, const char *name, const char *tensor,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(input_file) file = {0};
    return (file_open(&file, path, error) &&
            (tensor ? add_safetensors_shard(set, &file, tensor, error)
                    : add_npy_shard(set, &file, error))) ||
           FAIL_WITHIN(error, name);
}

/* `tensor` is NULL for .npy files. */
static bool add_folder_view(reader *input, const GPtrArray *names, const char *tensor,
                            const char *part, GError **error)
{
    g_autoptr(shard_set) set = shards_new();
    for (guint i = 0; i < names->len; i++)
        if (!add_member(set, input->path, names->pdata[i], tensor, error))
            return false;
    g_autofree char *format = g_strdup_printf("shards from %s to %s: %u", (char *)names->pdata[0],
                                              (char *)names->pdata[names->len - 1], names->len);
    return add_sharded_view(input, g_steal_pointer(&set), part, format, error);
}

static bool read_folder(reader *input, input_file *folder, GError **error)
{
    g_autoptr(GPtrArray) names = list_shards(folder->path);
    if (names->len == 0)
        return FAIL(error, "it has no shards");
    for (guint i = 1; i < names->len; i++)
        if (!differ_in_number(names->pdata[0], names->pdata[i]))
            return FAIL(error,
                        "a folder is one view, but the names %.60s and %.60s differ in more than a "
                        "number; give such files one by one, or a folder for each view",
                        (char *)names->pdata[0], (char *)names->pdata[i]);
    if (is_npy_name(names->pdata[0]))
        return add_folder_view(input, names, NULL, NULL, error);
    g_autofree char *path = g_build_filename(folder->path, names->pdata[0], NULL);
    g_auto(input_file) first = {0};
    g_auto(GStrv) tensors =
        file_open(&first, path, error) ? safetensors_views(input, &first, error) : NULL;
    if (!tensors)
        return FAIL_WITHIN(error, names->pdata[0]);
    for (char **tensor = tensors; *tensor; tensor++)
        if (!add_folder_view(input, names, *tensor, tensors[1] ? *tensor : NULL, error))
            return false;
    return true;
}

const file_format shard_folder_format = {.recognises = holds_shards, .read = read_folder};

bool check_for_loose_shards(const char *const *paths, GError **error)
{
    g_autofree char *earlier = NULL;
    for (const char *const *path = paths; path[0] && path[1]; path++) {
        g_autofree char *folder = g_path_get_dirname(path[0]);
        g_autofree char *next_folder = g_path_get_dirname(path[1]);
        g_autofree char *name = g_path_get_basename(path[0]);
        if (!is_shard_name(name) || !g_str_equal(folder, next_folder) ||
            g_str_equal(path[0], path[1]) || !differ_in_number(path[0], path[1]))
            continue;
        if (earlier && !g_str_equal(earlier, folder))
            return FAIL_USAGE(error,
                              "%s and %s each give several numbered files, which would be separate "
                              "views; a folder of shards is one view, so give the folders: %s %s",
                              earlier, folder, earlier, folder);
        g_free(earlier);
        earlier = g_steal_pointer(&folder);
    }
    return true;
}
