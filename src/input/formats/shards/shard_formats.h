/* Arrays whose rows may stay on the disk: a .safetensors file, and a folder of those or of .npy
 * files. */
#ifndef INPUT_FORMATS_SHARDS_SHARD_FORMATS_H
#define INPUT_FORMATS_SHARDS_SHARD_FORMATS_H

#include "input/reader/reader.h"

extern const file_format safetensors_format;
extern const file_format shard_folder_format;

/* Refuses several folders' numbered files, which would each be taken for a view. */
bool check_for_loose_shards(const char *const *paths, GError **error);

/* Each adds the file's array to `set`. */
bool add_npy_shard(shard_set *set, const input_file *file, GError **error);
bool add_safetensors_shard(shard_set *set, const input_file *file, const char *tensor,
                           GError **error);

/* The tensors that --view-variables names, or else all matrices. Free with g_strfreev. */
GStrv safetensors_views(reader *input, const input_file *file, GError **error);

/* Makes a view of the set, which it takes. */
bool add_sharded_view(reader *input, shard_set *set, const char *part, const char *format,
                      GError **error);

/* What .safetensors calls the type, or NULL. */
const char *safetensors_type_name(element_type type);

#endif
