/* An array whose rows stay in one or more files, and are read on request. They are not mapped, so
 * that they take no memory, and a file that shrinks is an error and no crash. */
#ifndef INPUT_TABLE_SHARDS_H
#define INPUT_TABLE_SHARDS_H

#include "input/table/elements.h"
#include "support/error.h"

#include <corregen.h>

typedef struct shard {
    char *path;
    char *tensor;  /* its name in a .safetensors file; NULL in a .npy */
    bool is_alone; /* the file holds nothing else */
    element_type type;
    int rank;
    bool column_major;
    int64_t offset; /* of the elements in the file */
    int64_t rows;
    int64_t columns;
    int64_t first_row; /* in the whole */
} shard;

enum {
    OPEN_SHARDS = 128
};

typedef struct shard_set {
    GArray *shards;
    int64_t rows;
    int64_t columns;
    int32_t type; /* the corregen_type that holds every shard's values */
    struct {
        guint shard; /* its number plus one, or 0 */
        int descriptor;
    } open[OPEN_SHARDS];
    GByteArray *bytes;
} shard_set;

shard_set *shards_new(void);
void shards_free(shard_set *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(shard_set, shards_free)

/* Copies the strings. */
bool shards_add(shard_set *self, shard added, GError **error);

static inline const shard *shard_at(const shard_set *self, guint number)
{
    return &g_array_index(self->shards, shard, number);
}

const shard *shard_of_row(const shard_set *self, int64_t row);

/* Consecutive rows of one shard, as its elements in row-major order. They are valid until the next
 * read. */
const void *shards_read_elements(shard_set *self, int64_t first, int64_t count, GError **error);

/* Any rows as `type`, or those from 0 on if `rows` is NULL. */
bool shards_read(shard_set *self, const int64_t *rows, int64_t count, void *values, GError **error);

#endif
