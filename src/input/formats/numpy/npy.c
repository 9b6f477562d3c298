#include "input/formats/numpy/numpy.h"

#include "input/formats/numpy/array.h"
#include "input/formats/shards/shard_formats.h"

static bool is_npy(const input_file *file)
{
    return file_starts_with(file, NPY_SIGNATURE);
}

/* So many rows are read as quickly from the file, and then take no memory. */
static bool is_corpus(const input_file *file)
{
    npy_array array;
    return npy_parse_header(&file->bytes, &array, NULL) && array.rank == 2 && !array.column_major &&
           array.sizes[0] >= 1 << 19 && array.sizes[1] >= 32;
}

static bool read_npy(reader *input, input_file *file, GError **error)
{
    if (file->plain_size > 0 && !input->options->transpose &&
        (input->options->for_repair || is_corpus(file))) {
        g_autoptr(shard_set) set = shards_new();
        return add_npy_shard(set, file, error) &&
               add_sharded_view(input, g_steal_pointer(&set), NULL, ".npy", error);
    }
    npy_array array;
    if (!file_read_binary(file, error) || !npy_parse_header(&file->bytes, &array, error) ||
        !npy_check_length(&file->bytes, &array, error))
        return false;
    table *result = reader_add_table(input, NULL, ".npy");
    return input->wants_labels
               ? npy_fill_labels(&array, result, error)
               : npy_fill_view(&array, &file->bytes, input->options->transpose, result, error);
}

const file_format npy_format = {
    .recognises = is_npy,
    .read = read_npy,
    .extension = ".npy",
    .mismatch = "not a .npy file: it lacks NumPy's signature",
};
