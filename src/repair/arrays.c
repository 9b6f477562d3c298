/* An array is written shard by shard, with its own type and each row's own bytes. */
#include "files/npy.h"
#include "input/formats/shards/shard_formats.h"
#include "repair/mended.h"

#include <inttypes.h>
#include <jansson.h>

bool can_write_shards(const table *input)
{
    const shard_set *set = input->shards;
    for (guint i = 0; set && i < set->shards->len; i++) {
        const shard *part = shard_at(set, i);
        const element_type first = shard_at(set, 0)->type;
        if (!part->is_alone || part->type.kind != first.kind || part->type.size != first.size ||
            part->type.swapped != first.swapped)
            return false;
    }
    return set != NULL;
}

bool check_gaps_in_shards(const mended *self, GError **error)
{
    char nan[sizeof(long double)];
    if (element_set_nan(shard_at(self->input->shards, 0)->type, nan))
        return true;
    for (guint line = 0; line < self->rows->len; line++)
        if (mended_row_at(self, line).source < 0)
            return FAIL(error,
                        "%s holds whole numbers, which cannot mark a sample that has no partner; "
                        "give --drop to leave such samples out",
                        self->input->name);
    return true;
}

static void write_safetensors_header(FILE *stream, const shard *part, int64_t rows, int64_t columns)
{
    json_t *shape = part->rank == 1 ? json_pack("[I]", (json_int_t)rows)
                                    : json_pack("[I, I]", (json_int_t)rows, (json_int_t)columns);
    json_auto_t *header =
        json_pack("{s:{s:s, s:o, s:[i, I]}}", part->tensor, "dtype",
                  safetensors_type_name(part->type), "shape", shape, "data_offsets", 0,
                  (json_int_t)rows * columns * (json_int_t)part->type.size);
    const size_t length = json_dumpb(header, NULL, 0, JSON_COMPACT);
    const guint64 padded = GUINT64_TO_LE((length + 7) / 8 * 8);
    fwrite(&padded, sizeof padded, 1, stream);
    json_dumpf(header, stream, JSON_COMPACT);
    fprintf(stream, "%*s", (int)((8 - length % 8) % 8), "");
}

static bool write_rows(const mended *self, guint first, guint end, FILE *stream, GError **error)
{
    shard_set *set = self->input->shards;
    const element_type type = shard_at(set, 0)->type;
    char nan[sizeof(long double)];
    element_set_nan(type, nan);
    for (guint line = first; line < end && !ferror(stream); line++) {
        const int64_t source = mended_row_at(self, line).source;
        const void *row = source < 0 ? nan : shards_read_elements(set, source, 1, error);
        if (!row)
            return false;
        for (int64_t i = 0; i < (source < 0 ? set->columns : 1); i++)
            fwrite(row, type.size, source < 0 ? 1 : (size_t)set->columns, stream);
    }
    return true;
}

/* A shard keeps its samples, and the last takes any further ones. */
bool write_mended_shards(const mended *self, output_folder *folder, GError **error)
{
    const shard_set *set = self->input->shards;
    for (guint i = 0, first = 0, end = 0; i < set->shards->len; i++, first = end) {
        const shard *part = shard_at(set, i);
        while (end < self->rows->len &&
               (i + 1 == set->shards->len ||
                mended_row_at(self, end).sample < part->first_row + part->rows))
            end++;
        FILE *stream = folder_begin(folder, self->names->pdata[i], error);
        if (!stream)
            return false;
        if (part->tensor)
            write_safetensors_header(stream, part, end - first, set->columns);
        else
            write_npy_header(stream, part->type, end - first, part->rank == 1 ? 0 : set->columns);
        if (!write_rows(self, first, end, stream, error) || !folder_end(folder, error))
            return false;
    }
    return true;
}
