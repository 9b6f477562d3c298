/* The length of a JSON header, that header, and the tensors' little-endian elements. */
#include "input/formats/shards/shard_formats.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

enum {
    LENGTH_BYTES = 8,
    MAX_HEADER_BYTES = 100000000 /* the format's own limit */
};

static const struct {
    const char *name;
    char kind;
    size_t size;
} TYPES[] = {{"F16", 'f', 2}, {"BF16", BFLOAT, 2}, {"F32", 'f', 4}, {"F64", 'f', 8},
             {"I8", 'i', 1},  {"I16", 'i', 2},     {"I32", 'i', 4}, {"I64", 'i', 8},
             {"U8", 'u', 1},  {"U16", 'u', 2},     {"U32", 'u', 4}, {"U64", 'u', 8},
             {"BOOL", 'b', 1}};

const char *safetensors_type_name(element_type type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (TYPES[i].kind == type.kind && TYPES[i].size == type.size)
            return TYPES[i].name;
    return NULL;
}

static double header_length(const input_file *file)
{
    return element_at((element_type){'u', LENGTH_BYTES, G_BYTE_ORDER == G_BIG_ENDIAN},
                      file->bytes.data, 0);
}

static bool is_safetensors(const input_file *file)
{
    return file->bytes.size > LENGTH_BYTES && file->bytes.data[LENGTH_BYTES] == '{' &&
           header_length(file) <= MAX_HEADER_BYTES;
}

static json_t *read_header(const input_file *file, GError **error)
{
    if (!is_safetensors(file)) {
        FAIL(error, "%s", safetensors_format.mismatch);
        return NULL;
    }
    if (!file_check_plain(file, "a .safetensors file", error))
        return NULL;
    FILE *stream = fopen(file->path, "rbe");
    json_t *header = stream && fseek(stream, LENGTH_BYTES, SEEK_SET) == 0
                         ? json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL)
                         : NULL;
    if (stream)
        fclose(stream);
    if (!header)
        FAIL(error, "the .safetensors header is truncated or damaged");
    json_object_del(header, "__metadata__");
    return header;
}

GStrv safetensors_views(reader *input, const input_file *file, GError **error)
{
    json_auto_t *header = read_header(file, error);
    if (!header)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_auto(GStrv) asked =
        g_strsplit(input->options->view_variables ? input->options->view_variables : "", ",", -1);
    bool found = false;
    for (char **name = asked; *name; name++)
        if (json_object_get(header, *name)) {
            found = true;
            reader_mark_found(input, "--view-variables", *name);
            g_strv_builder_add(names, *name);
        }
    for (void *item = json_object_iter(header); !found && item;
         item = json_object_iter_next(header, item))
        if (json_array_size(json_object_get(json_object_iter_value(item), "shape")) == 2 ||
            json_object_size(header) == 1)
            g_strv_builder_add(names, json_object_iter_key(item));
    g_auto(GStrv) views = g_strv_builder_end(names);
    return *views || FAIL(error, "it has no tensor of samples x columns") ? g_steal_pointer(&views)
                                                                          : NULL;
}

static bool describe_tensor(const json_t *tensor, shard *found, int64_t span[2], GError **error)
{
    const char *type = json_string_value(json_object_get(tensor, "dtype"));
    const json_t *shape = json_object_get(tensor, "shape");
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (g_strcmp0(type, TYPES[i].name) == 0)
            found->type =
                (element_type){TYPES[i].kind, TYPES[i].size, G_BYTE_ORDER == G_BIG_ENDIAN};
    if (found->type.size == 0)
        return FAIL(error, "the type %.20s is not read; save the tensor as float16 or wider",
                    type ? type : "that it lacks");
    found->rank = (int)json_array_size(shape);
    if (found->rank < 1 || found->rank > 2)
        return FAIL(error, "the tensor has %d dimensions; reshape it to samples x columns",
                    found->rank);
    found->rows = json_integer_value(json_array_get(shape, 0));
    found->columns = found->rank == 2 ? json_integer_value(json_array_get(shape, 1)) : 1;
    for (size_t end = 0; end < 2; end++)
        span[end] =
            json_integer_value(json_array_get(json_object_get(tensor, "data_offsets"), end));
    return found->rows == 0 || check_shape(found->rows, found->columns, error);
}

bool add_safetensors_shard(shard_set *set, const input_file *file, const char *tensor,
                           GError **error)
{
    json_auto_t *header = read_header(file, error);
    if (!header)
        return false;
    /* Shards may number their only tensors. */
    const json_t *entry = json_object_get(header, tensor);
    if (!entry && json_object_size(header) == 1) {
        tensor = json_object_iter_key(json_object_iter(header));
        entry = json_object_get(header, tensor);
    }
    if (!entry)
        return FAIL(error, "it has no tensor \"%.40s\"", tensor);
    shard found = {(char *)file->path, (char *)tensor, .is_alone = json_object_size(header) == 1};
    int64_t span[2];
    if (!describe_tensor(entry, &found, span, error))
        return false;
    const int64_t start = LENGTH_BYTES + (int64_t)header_length(file);
    if (span[0] < 0 || span[1] < span[0] ||
        span[1] - span[0] !=
            (found.rows == 0 ? 0 : found.rows * found.columns * (int64_t)found.type.size))
        return FAIL(error,
                    "the .safetensors header is damaged: a tensor's shape and size disagree");
    if (span[1] > (int64_t)file->plain_size - start)
        return FAIL(error, "the file is truncated in the tensor \"%.40s\"", tensor);
    found.offset = start + span[0];
    return shards_add(set, found, error);
}

static bool read_safetensors(reader *input, input_file *file, GError **error)
{
    g_auto(GStrv) names = safetensors_views(input, file, error);
    for (char **name = names; name && *name; name++) {
        g_autoptr(shard_set) set = shards_new();
        if (!add_safetensors_shard(set, file, *name, error) ||
            !add_sharded_view(input, g_steal_pointer(&set), names[1] ? *name : NULL, ".safetensors",
                              error))
            return false;
    }
    return names != NULL;
}

const file_format safetensors_format = {
    .recognises = is_safetensors,
    .read = read_safetensors,
    .extension = ".safetensors",
    .mismatch = "not a .safetensors file: it does not start with a header",
};
